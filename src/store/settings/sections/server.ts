import * as z from "zod";

export const serverSettings = {
  url: z
    .string()
    .optional()
    .describe("A haima server, to use in place of a local store.")
    .meta({ env: ["HAIMA_URL", "PALACE_DAEMON_URL"] }),
  token: z
    .string()
    .optional()
    .describe("The token for that server.")
    .meta({ env: ["HAIMA_TOKEN", "PALACE_API_KEY"], secret: true }),
  url_retry_seconds: z
    .number()
    .min(0)
    .max(3600)
    .default(3)
    .describe("How long a call is retried while that server is away or busy.")
    .meta({ env: ["HAIMA_URL_RETRY_SECONDS"] }),
  server: z
    .strictObject({
      host: z
        .string()
        .default("127.0.0.1")
        .describe("The address that `serve` listens on.")
        .meta({ env: ["HAIMA_SERVER_HOST"] }),
      port: z
        .int()
        .min(0)
        .max(65_535)
        .default(8085)
        .describe("Its port.")
        .meta({ env: ["HAIMA_SERVER_PORT"] }),
      names: z
        .array(z.string())
        .default([])
        .describe("Host names that it answers to, besides localhost and IP addresses.")
        .meta({ env: ["HAIMA_SERVER_NAMES"] }),
      client_hosts: z
        .array(z.string())
        .default([])
        .describe("Hosts from which it may fetch the document that describes an OAuth client, such as claude.ai."),
      origins: z
        .array(z.url({ protocol: /^https?$/ }))
        .default([])
        .describe("Other sites whose pages may call it or embed the panel."),
      max_body_mb: z.number().positive().max(500).default(128).describe("The largest request."),
      requests_per_minute: z
        .int()
        .min(1)
        .default(60_000)
        .describe("The most that one token may send to one server.")
        .meta({ env: ["HAIMA_SERVER_REQUESTS_PER_MINUTE"] }),
      log: z
        .enum(["requests", "problems"])
        .default("requests")
        .describe("Whether to log every request, or only those refused or failed.")
        .meta({ env: ["HAIMA_SERVER_LOG"] }),
    })
    .prefault({})
    .describe("The HTTP server"),
};
