import { rounded } from "../../base/text/rounding.ts";
import { attributionOf } from "../../memory/memories/fields.ts";
import type { MemoryFilter } from "../../memory/memories/memory.ts";
import { listHeads } from "../../memory/memories/sql.ts";
import type { Context } from "../../store/runtime/context.ts";
import { isoTime } from "../../store/runtime/when.ts";
import type { Hit } from "./hit.ts";
import type { Result } from "./output.ts";

const HITS_READ = 10;

/** The lesson of the error that was searched for. It spans conversations, so any filter but a project's leaves it out. */
export async function lessonResult(
  context: Context,
  query: string,
  { project, global, ...others }: MemoryFilter,
  hits: Hit[],
): Promise<Result | undefined> {
  const failed = hits
    .slice(0, HITS_READ)
    .map(({ passage }) => passage.memory)
    .filter(({ kind, context: own }) => kind === "step" && (own?.step as { outcome?: string })?.outcome === "failed");
  if (failed.length === 0 || Object.values(others).some((value) => value !== undefined)) return undefined;
  const lesson = await (await import("../../knowledge/lessons/for-search.ts")).lessonOfQuery(context, query, failed);
  const [step] = lesson ? await listHeads(context.db, context.caller, { ids: lesson.sources.slice(0, 1) }) : [];
  if (!lesson || !step) return undefined;
  const { speaker, title, ...attribution } = attributionOf(step);
  const { id, text, time } = lesson;
  return { ...attribution, id, kind: "lesson", time: isoTime(time), text, offset: 0, score: rounded(hits[0]!.score) };
}
