import * as z from "zod";

function isTimeZone(name: string): boolean {
  try {
    return name === "local" || Boolean(new Intl.DateTimeFormat("en", { timeZone: name }));
  } catch {
    return false;
  }
}

export const generalSettings = {
  agent: z
    .string()
    .max(100)
    .optional()
    .describe("The author of what is stored. Otherwise the MCP client's name, or `user`.")
    .meta({ env: ["HAIMA_AGENT"] }),
  project: z
    .string()
    .optional()
    .describe("The current project, in place of the one inferred from git.")
    .meta({ env: ["HAIMA_PROJECT"] }),
  time_zone: z
    .string()
    .refine(isTimeZone, "not a time zone such as Asia/Taipei")
    .default("local")
    .describe("For dates written without a zone, and dates shown.")
    .meta({ env: ["HAIMA_TIME_ZONE"] }),
  language: z
    .enum(["auto", "en", "zh-Hant", "zh-Hans"])
    .default("auto")
    .describe("Of the command line's errors and findings. `auto` follows LANG.")
    .meta({ env: ["HAIMA_LANGUAGE"] }),
  database_url: z
    .string()
    .optional()
    .describe("A PostgreSQL URL, to use in place of the SQLite file.")
    .meta({ env: ["HAIMA_DATABASE_URL"], secret: true }),
  roots: z
    .array(z.string())
    .default([])
    .describe("Folders that agents may mine. A local MCP server also allows the repository that it runs in."),
  mine: z
    .strictObject({
      max_mb: z.number().positive().max(500).default(50).describe("The largest document. Chat exports have no limit."),
    })
    .prefault({})
    .describe("Reading files"),
};
