import * as z from "zod";
import { inert } from "../../base/text/inert.ts";
import { Label } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { Item } from "./output.ts";
import { select } from "./select.ts";
import { renderTold } from "./text.ts";

/** Of any length, since only its two ends are read. */
const Text = z.string();

export const recall = defineOperation({
  summary: "The few sentences of earlier work that bear on a prompt or a failed command, or nothing",
  access: "read",
  input: z.strictObject({
    prompt: Text.optional().describe("What the user has just said"),
    command: Text.optional().describe("A command that has just failed"),
    error: Text.optional().describe("What that command printed"),
    conversation: Label.optional().describe("Its id or chat name. It is told nothing twice, and nothing of its own"),
    earlier: z.array(Text).max(100).optional().describe("The turns before the prompt, oldest first"),
    files: z.array(Label).max(100).optional().describe("The files in hand"),
    subagent: Label.optional().describe("A subagent of the conversation, which has not seen what the others were told"),
    compacted: z.boolean().optional().describe("The conversation has just lost its earlier turns"),
    again: z.boolean().optional().describe("The model does not keep what was recalled, so it may be repeated"),
    about_user: z
      .boolean()
      .optional()
      .describe("Add what is known of the user. Default: in a program's conversation that had no wake-up"),
    project: Label.optional().describe("Default: the current one"),
    budget: z.int().min(50).max(2_000).optional().describe("Most tokens"),
    preview: z.boolean().optional().describe("Nothing is handed over, so keep no record of it"),
    last: z.boolean().optional().describe("Instead, show what the latest conversation was told, and why"),
  }),
  output: z.object({
    text: z.string().describe("Inside <haima> tags, ready for a prompt. Empty when there is nothing to say"),
    tokens: z.int().describe("What the text costs"),
    items: z.array(Item).describe("Each line of the text"),
    notice: z.string().optional().describe("One short line to show the user"),
  }),
  commands: [{ path: "recall", args: ["prompt..."], example: "--last" }],
  run: select,
  isFramed: true,
  render: ({ text, items }, view, input) => (input().last ? inert(renderTold(items, view)) : text),
});
