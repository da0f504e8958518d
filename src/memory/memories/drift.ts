import { shorten } from "../../base/text/shorten.ts";
import type { Finding } from "../../store/records/notice.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { Memory } from "./memory.ts";
import { ANY_STATE } from "./memory.ts";
import { listHeads, listMemories } from "./sql.ts";

const QUOTED_TOKENS = 60;
const LONGEST_CHAIN = 1_000;

/** The end of a memory's line of corrections, if the caller may see it. */
async function currentVersion({ db, caller }: Context, memory: Memory): Promise<Memory | undefined> {
  let id = memory.supersededBy;
  for (let step = 0; id && step < LONGEST_CHAIN; step++) {
    const [head] = await listHeads(db, EVERYTHING, { ids: [id], states: ANY_STATE });
    if (head?.state !== "superseded") return (await listMemories(db, caller, { ids: [id] }))[0];
    id = head.supersededBy;
  }
  return undefined;
}

function linesOnlyIn(text: string, other: string): string {
  const linesOf = (whole: string): string[] =>
    whole
      .replace(/^---\r?\n[\s\S]*?\n---/, "")
      .split("\n")
      .map((line) => line.replace(/<!--.*?-->/g, "").trim());
  const kept = new Set(linesOf(other));
  return linesOf(text)
    .filter((line) => line && !kept.has(line))
    .join(" ");
}

export async function findingOfMemory(context: Context, id: string): Promise<Finding> {
  const [memory] = await listMemories(context.db, EVERYTHING, { ids: [id], states: ANY_STATE });
  if (!memory) return { notice: { id, kind: "memory", change: "purged" } };
  if (memory.state === "active") return {};
  const isVisible = (await listHeads(context.db, context.caller, { ids: [id], states: ANY_STATE })).length > 0;
  const kind = memory.kind === "page" ? "page" : "memory";
  const was = isVisible ? shorten(memory.text, QUOTED_TOKENS) : undefined;
  if (memory.state !== "superseded") return { notice: { id, kind, change: "forgotten", was } };
  const current = await currentVersion(context, memory);
  if (!current || !isVisible) return { notice: { id, kind, change: "superseded", was } };
  const successor = current.id;
  if (current.text.trim() === memory.text.trim()) return { successor };
  if (!memory.origin || current.origin !== memory.origin) {
    const now = shorten(current.text, QUOTED_TOKENS);
    return { successor, notice: { id, kind, change: "superseded", was, now, now_id: successor } };
  }
  // A page or file that has only grown, as a tide's timeline does, still says all that it said.
  const removed = linesOnlyIn(memory.text, current.text);
  if (!removed) return { successor };
  const now = shorten(linesOnlyIn(current.text, memory.text), QUOTED_TOKENS) || undefined;
  const lost = shorten(`${memory.title ? `${memory.title}: ` : ""}${removed}`, QUOTED_TOKENS);
  return { successor, notice: { id, kind, change: "rewritten", was: lost, now, now_id: successor } };
}
