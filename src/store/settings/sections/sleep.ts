import * as z from "zod";
import { TIERS } from "./tiers.ts";

/** The hosts that can be run as a plain model. */
export const MODEL_HOSTS = ["claude-code", "codex", "gemini", "opencode"] as const;
export type ModelHost = (typeof MODEL_HOSTS)[number];

const url = z.url({ protocol: /^https?$/ });
const CRON = /^(?:off|@\w+|(?:[\w*/,#?-]+\s+){4,5}[\w*/,#?-]+)$/;

const notify = z.strictObject({
  webhook: url
    .optional()
    .describe("Gets each deep sleep's counts as a JSON POST.")
    .meta({ env: ["HAIMA_SLEEP_WEBHOOK"], secret: true }),
  telegram_token: z
    .string()
    .optional()
    .describe("A bot's token, to send them to Telegram.")
    .meta({ env: ["HAIMA_TELEGRAM_TOKEN"], secret: true }),
  telegram_chat: z
    .union([z.string(), z.int()])
    .optional()
    .describe("The chat that the bot writes to.")
    .meta({ env: ["HAIMA_TELEGRAM_CHAT"] }),
  telegram_url: url.default("https://api.telegram.org").describe("The Bot API's address."),
});

export const sleepSettings = {
  sleep: z
    .strictObject({
      enabled: z.boolean().default(true).describe("Sleeps by itself. `haima sleep` works either way."),
      idle_minutes: z.number().positive().default(10).describe("A conversation is distilled when idle for this long."),
      quiet_hours: z.number().positive().default(3).describe("Deep sleep starts when all has been quiet this long."),
      cron: z
        .string()
        .trim()
        .regex(CRON, "not a cron schedule such as `0 3 * * *`, or `off`")
        .default("0 3 * * *")
        .describe("When deep sleep runs regardless, in `time_zone`; or `off`."),
      max_delay_hours: z.number().positive().default(36).describe("The longest that anything waits for deep sleep."),
      limit_minutes: z.number().positive().default(30).describe("A run stops after this long; the next carries on."),
      model: z.boolean().default(true).describe("Uses the configured LLM. Otherwise rules alone."),
      host: z
        .enum(MODEL_HOSTS)
        .optional()
        .describe("Where no `llm` is set, uses this host's signed-in model. `haima setup HOST --sleep-model` sets it."),
      host_program: z.string().min(1).optional().describe("That host's program. Unset: found on PATH."),
      daily_tokens: z
        .int()
        .min(0)
        .default(200_000)
        .describe("The most that sleep and `reflect` may spend in a day.")
        .meta({ env: ["HAIMA_SLEEP_DAILY_TOKENS"] }),
      chunk_characters: z
        .int()
        .min(500)
        .max(100_000)
        .default(10_000)
        .describe("Text in one request. About 2,000 suits a model with a 4k context."),
      speakers: z
        .array(z.string().min(1))
        .default(["user", "human", "me", "我"])
        .describe("The speakers who are you. Only their words reach wake-up unreviewed."),
      notify: notify.prefault({}).describe("Who is told of a deep sleep"),
    })
    .prefault({})
    .describe("Consolidation in the background"),
  library: z
    .strictObject({
      tiers: z
        .array(z.enum(TIERS))
        .default([...TIERS])
        .describe("The pages that wake-up injects, in order."),
      share_personas: z
        .boolean()
        .default(true)
        .describe(
          "What you say holds in all projects, or say alike in two, leaves its project, unless that is isolated.",
        ),
      people: z
        .record(z.string().min(1), z.array(z.string().min(1)))
        .default({})
        .describe("Each person's agents; you are `user`. Unlisted, an agent with a token is a person of its own."),
      demote_after_days: z
        .number()
        .positive()
        .default(45)
        .describe("An entry of MEMORY.md leaves the index when unrecalled for this long; a lesson gets twice that."),
    })
    .prefault({})
    .describe("The pages that sleep distils"),
};
