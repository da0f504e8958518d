import * as z from "zod";
import { hostSettings } from "./settings/hosts.ts";
import { knowledgeSettings } from "./settings/knowledge.ts";
import { providerSettings } from "./settings/providers.ts";
import { serverSettings } from "./settings/server.ts";
import { sleepSettings } from "./settings/sleep.ts";
import { vaultSettings } from "./settings/vault.ts";

function isTimeZone(name: string): boolean {
  try {
    return name === "local" || Boolean(new Intl.DateTimeFormat("en", { timeZone: name }));
  } catch {
    return false;
  }
}

/** `config.yaml`. A key's `env` metadata names the variables that override it; `secret` keeps it from being shown. */
export const Settings = z.strictObject({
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
    .prefault({}),
  ...serverSettings,
  ...providerSettings,
  ...knowledgeSettings,
  ...vaultSettings,
  ...hostSettings,
  ...sleepSettings,
});

export type Settings = z.output<typeof Settings>;
export type Environment = Record<string, string | undefined>;

export interface Config extends Settings {
  /** The data folder. */
  home: string;
  /** The variables that the entry point was given. */
  environment: Environment;
  /** What the file was like when it was read, and what overrides it. */
  loaded: { stamp: string; overrides?: z.input<typeof Settings> };
}
