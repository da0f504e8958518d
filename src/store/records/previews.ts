import * as z from "zod";
import { oneLine } from "../../base/text/inert.ts";
import { fitTokens } from "../../base/text/tokens.ts";
import type { Context } from "../runtime/context.ts";
import { Label } from "../runtime/fields.ts";
import { defineOperation } from "../runtime/operation.ts";
import { listChanges } from "./log.ts";
import { readRecord } from "./read.ts";

const CHANGES_TRIED = 3;
const PREVIEW_TOKENS = 60;

const Preview = z.object({ batch: z.string(), id: z.string(), text: z.string() });

async function previewOf(context: Context, batch: string): Promise<z.output<typeof Preview>[]> {
  for (const { kind, target } of await listChanges(context.db, { batch }, "oldest", CHANGES_TRIED)) {
    const found = await readRecord(context, target, kind);
    if (!found) continue;
    // Other records put their name first, and their bookkeeping below it.
    const text = found.memory ? found.text : found.text.split("\n")[0]!;
    return [{ batch, id: found.id, text: oneLine(fitTokens(text, PREVIEW_TOKENS)) }];
  }
  return [];
}

export const batchPreviews = defineOperation({
  summary: "The start of something that each batch changed, if the caller may see it",
  internal: true,
  access: "read",
  input: z.strictObject({ batches: z.array(Label).max(100).describe("Their ids") }),
  output: z.object({ previews: z.array(Preview) }),
  async run({ batches }, context) {
    const previews = [];
    for (const batch of batches) previews.push(...(await previewOf(context, batch)));
    return { previews };
  },
  render: ({ previews }) => previews.map(({ batch, text }) => `[${batch}] > ${text}`).join("\n"),
});
