import { shorten } from "../../base/text/shorten.ts";
import { countTokens } from "../../base/text/tokens.ts";
import { lessonsFor } from "../../knowledge/lessons/at-failure.ts";
import { listHeads } from "../../memory/memories/sql.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { Handover } from "./handover.ts";
import type { Moment } from "./select.ts";

/** A lesson ends with how often it worked, which may be cut. More would cut into its remedy. */
const MOST_CUT_TOKENS = 10;

export async function atCommand(context: Context, moment: Moment, command: string, handover: Handover): Promise<void> {
  const { error, project, heard, subagent } = moment;
  // What it found out itself is news again once it was compacted away, and to a subagent.
  const conversation = heard.compactedAt || moment.compacted || subagent ? undefined : moment.conversation;
  for (const { id, text, time, sources } of await lessonsFor(context, { command, error, conversation, project })) {
    if ((await listHeads(context.db, context.caller, { ids: sources })).some((step) => step.private)) continue;
    const offer = { id, kind: "lesson", text, time, source: sources[0], why: "got past this failure before" };
    const excess = handover.costOf(offer) - handover.left;
    if (excess <= 0) handover.offer(offer);
    else if (excess < MOST_CUT_TOKENS)
      handover.offer({ ...offer, text: shorten(text, countTokens(text) - excess - 2) });
  }
}
