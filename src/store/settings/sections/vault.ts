import * as z from "zod";

export const WAKE_UP_LAYERS = [
  "identity",
  "pinned",
  "library",
  "facts",
  "decisions",
  "lessons",
  "left_off",
  "recent",
  "pointers",
] as const;

export const AttachedVault = z.strictObject({
  name: z
    .string()
    .regex(/^[^:/\\\p{Cc}]{1,100}$/u, "not a name without : or /")
    .describe("What its pages are named by"),
  path: z.string().min(1).describe("Its folder"),
  project: z.string().min(1).optional().describe("The project of its pages"),
  projects: z.record(z.string(), z.string().min(1)).optional().describe("A project for each of its folders"),
  writable: z.array(z.string()).optional().describe("The folders that agents may write to"),
  exclude: z.array(z.string().min(1)).optional().describe("What is not read"),
});
export type AttachedVault = z.output<typeof AttachedVault>;

export const vaultSettings = {
  vault: z
    .strictObject({
      path: z
        .string()
        .optional()
        .describe("haima's own vault, in place of Ocean/ in the data folder.")
        .meta({ env: ["HAIMA_VAULT"] }),
      attached: z.array(AttachedVault).default([]).describe("Other Obsidian vaults. `haima vault attach` adds one."),
    })
    .prefault({})
    .describe("The Markdown pages"),
  wake_up: z
    .strictObject({
      budget: z.int().min(50).max(20_000).default(1_200).describe("The most tokens in wake-up."),
      layers: z
        .array(z.enum(WAKE_UP_LAYERS))
        .default([...WAKE_UP_LAYERS])
        .describe("What wake-up holds, in order."),
    })
    .prefault({})
    .describe("What an agent starts with"),
};
