import { DAY } from "../../base/durations.ts";
import { randomId } from "../../base/ids.ts";
import { countTokens } from "../../base/text/tokens.ts";
import type { Context } from "../../store/runtime/context.ts";
import { type Save, writeBehindOf } from "../../store/runtime/write-behind.ts";
import { wasPurgeSince, withoutPurgedProjects } from "../usage/sql.ts";
import { dropToldBefore, saveTold, type Told, toldIn } from "./sql.ts";

/** A line on its way to an agent. */
export interface Line {
  id: string | null;
  kind: string;
  text: string;
  /** The memory that it rests on, if that is not `id`. */
  source?: string;
  time?: number;
  /** Who said it. */
  speaker?: string | null;
  why: string;
}

export interface Listener {
  conversation?: string;
  subagent?: string;
}

const save: Save<Told> = async (tx, waiting, { config, now }) => {
  const rows = await withoutPurgedProjects(tx, waiting);
  // A purge that came between the telling and now did not find these.
  const isOvertaken = await wasPurgeSince(tx, rows[0]!.time);
  await saveTold(tx, isOvertaken ? rows.filter(({ text }) => !text) : rows);
  await dropToldBefore(tx, now() - config.usage.days * DAY);
};

/** Notes what was handed over. With no lines, it still marks the occasion. */
export function noteTold(
  context: Context,
  { conversation, subagent = "" }: Listener,
  occasion: Told["occasion"],
  lines: Line[],
): void {
  const { caller } = context;
  const mark: Line = { id: null, kind: "", text: "", why: "" };
  for (const [place, line] of (conversation === undefined ? lines : [mark, ...lines]).entries()) {
    const id = randomId("t");
    writeBehindOf(context).add(save, id, {
      id,
      conversation: conversation ?? caller.connection,
      subagent,
      time: Math.round(context.batch.time),
      place,
      occasion,
      agent: caller.agent,
      project: (caller.projects ? caller.projects[0] : caller.place.project) ?? null,
      kind: line.kind,
      target: line.id,
      source: line.source ?? line.id,
      said: line.time ?? null,
      text: line.text,
      why: line.why,
      tokens: countTokens(line.text),
    });
  }
}

/** What a conversation's model still has before it. */
export interface Heard {
  lines: Told[];
  prompts: number;
  wasWoken: boolean;
  /** What it said before this time is gone from its context, and may be recalled like any other's. */
  compactedAt: number;
}

export async function heardBy(context: Context, { conversation, subagent = "" }: Listener): Promise<Heard> {
  const { agent } = context.caller;
  const unsaved = writeBehindOf(context)
    .unsaved(save)
    .filter((row) => row.conversation === conversation && row.agent === agent);
  const saved = conversation === undefined ? [] : await toldIn(context.db, conversation, agent);
  const rows = [...new Map([...saved, ...unsaved].map((row) => [row.id, row])).values()];
  const compactedAt = Math.max(0, ...rows.flatMap(({ occasion, time }) => (occasion === "compaction" ? time : [])));
  const kept = rows.filter((row) => row.time >= compactedAt && (row.subagent === subagent || row.occasion === "start"));
  return {
    lines: kept.filter(({ text }) => text),
    prompts: rows.filter(({ occasion, text }) => occasion === "prompt" && !text).length,
    wasWoken: kept.some(({ occasion }) => occasion === "start"),
    compactedAt,
  };
}
