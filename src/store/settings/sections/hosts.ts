import * as z from "zod";

const PAUSE = /^\d{4}-[\dT:.Z-]+\/(?:\d{4}-[\dT:.Z-]+)?$/;

export const hostSettings = {
  usage: z
    .strictObject({
      enabled: z
        .boolean()
        .default(true)
        .describe("Count searches and injected tokens, and keep queries that found nothing."),
      days: z.int().min(1).max(365).default(30).describe("How long they are kept."),
    })
    .prefault({})
    .describe("Counting how the store is used"),
  capture: z
    .strictObject({
      every: z
        .int()
        .min(1)
        .default(15)
        .describe("Messages after which a conversation is captured without waiting for idle."),
      steps: z
        .boolean()
        .default(true)
        .describe("Keep the commands that agents ran, the errors of those that failed, and their to-dos."),
      exclude: z
        .array(z.string().min(1))
        .default([])
        .describe("Projects and folders whose conversations are never taken from a host."),
      pauses: z
        .array(z.string().regex(PAUSE, "not FROM/TO in ISO 8601"))
        .default([])
        .describe("Periods whose messages are never taken from a host, as FROM/TO. `haima capture pause` adds one."),
    })
    .prefault({})
    .describe("Storing conversations as they happen"),
  recall: z
    .strictObject({
      enabled: z
        .boolean()
        .default(true)
        .describe("Hands an agent what bears on a prompt or a failed command, unasked."),
      budget: z.int().min(50).max(2000).default(400).describe("The most tokens that it adds."),
      timeout_seconds: z.coerce
        .number()
        .int()
        .min(1)
        .max(300)
        .default(1)
        .describe("How long an agent waits for wake-up or recall. Run `haima setup` after changing it.")
        .meta({ env: ["HAIMA_RECALL_TIMEOUT_SECONDS"] }),
    })
    .prefault({})
    .describe("What agents are handed unasked"),
};
