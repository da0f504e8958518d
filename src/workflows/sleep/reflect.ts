import { groupBy } from "../../base/group-by.ts";
import { derivedId } from "../../base/ids.ts";
import { say } from "../../base/locale/say.ts";
import { termsOf } from "../../base/text/analyser.ts";
import { cleanText } from "../../base/text/clean.ts";
import { fold } from "../../base/text/fold.ts";
import { parseQuery } from "../../base/text/query.ts";
import { sentencesOf } from "../../base/text/sentences.ts";
import { dayOf } from "../../base/text/time.ts";
import { groundFaultOf } from "../../knowledge/library/gate.ts";
import { insertCitations } from "../../knowledge/library/sql.ts";
import { type Draft, KINDS, type MemoryHead } from "../../memory/memories/memory.ts";
import { listMemories, versionsOf } from "../../memory/memories/sql.ts";
import { writeMemories } from "../../memory/memories/write.ts";
import { findPassages } from "../../recall/search/search.ts";
import type { Context } from "../../store/runtime/context.ts";
import { ask, modelOf } from "./ask.ts";
import { Point, REFLECT } from "./contract.ts";
import { ASKS } from "./cues.ts";

const POINTS = 8;

interface Evidence {
  memory: MemoryHead;
  text: string;
}

interface CitedPoint {
  text: string;
  sources: MemoryHead[];
}

export interface Reflection {
  id: string | null;
  text: string;
  method: "model" | "extractive";
  sources: MemoryHead[];
  /** Why the model's synthesis is not what was stored. */
  degraded?: string;
}

/** The sentence of each source that holds most of the topic, oldest first, with repeats cited together. */
function extract(topic: string, evidence: Evidence[]): CitedPoint[] {
  const wanted = parseQuery(topic).terms.filter(({ isContent }) => isContent);
  const scoreOf = (sentence: string): number => {
    const terms = new Set(termsOf(sentence));
    return (
      wanted.reduce((sum, { term, weight }) => sum + (terms.has(term) ? weight : 0), 0) /
      (ASKS.test(fold(sentence)) ? 2 : 1)
    );
  };
  const best = evidence.flatMap(({ memory, text }) =>
    sentencesOf(text)
      .sort((a, b) => scoreOf(b) - scoreOf(a))
      .slice(0, 1)
      .map((sentence) => ({ memory, text: sentence })),
  );
  return [...groupBy(best, ({ text }) => fold(text)).values()]
    .slice(0, POINTS)
    .map((same) => ({ text: same[0]!.text, sources: same.map(({ memory }) => memory).sort((a, b) => a.time - b.time) }))
    .sort((a, b) => a.sources.at(-1)!.time - b.sources.at(-1)!.time);
}

/** The model's points that follow from what they cite, or why there are none. */
async function synthesise(context: Context, topic: string, evidence: Evidence[]): Promise<CitedPoint[] | string> {
  const dated = evidence.map(({ memory, text }, index) => ({
    n: index + 1,
    date: dayOf(memory.time, context.config.time_zone),
    text,
  }));
  const answer = await ask(context, REFLECT, { topic, memories: dated });
  if (!("reply" in answer))
    return "bad" in answer
      ? say`The model's reply was refused: ${answer.bad}.`
      : "away" in answer
        ? answer.away
        : answer.unread;
  const points = (answer.reply.points ?? []).slice(0, POINTS).flatMap((given) => {
    const { text = "", sources = [0] } = Point.safeParse(given).data ?? {};
    if (sources.some((n) => !evidence[n - 1])) return [];
    const cited = sources.map((n) => `${dated[n - 1]!.date} ${dated[n - 1]!.text}`).join("\n");
    return groundFaultOf({ text, gist: "" }, cited)
      ? []
      : [{ text, sources: sources.map((n) => evidence[n - 1]!.memory) }];
  });
  return points.length > 0 ? points : say("No point of the model's reply followed from its sources.");
}

/**
 * A cited synthesis of what the caller may see on a topic, stored as derived. It is as narrow as its sources: in
 * their project, and private to the caller if one of them is, or if they span projects.
 */
export async function reflect(
  context: Context,
  topic: string,
  project: string | undefined,
  limit: number,
): Promise<Reflection> {
  const { db, caller, config } = context;
  const filter = { project, withoutSteps: true, kinds: KINDS.filter((kind) => kind !== "reflection") };
  const { hits } = await findPassages(context, { query: topic, filter, mode: "auto", limit });
  const evidence = hits.map(({ passage: { memory, text } }) => ({ memory, text }));
  if (evidence.length === 0) return { id: null, text: "", method: "extractive", sources: [] };

  const model = modelOf(context);
  const origin = derivedId("", "reflection", fold(topic), project, caller.agent, ...(caller.projects ?? []));
  const basis = derivedId("", model?.model, ...evidence.map(({ memory }) => memory.id).sort());
  const current = (await versionsOf(db, [origin])).find(
    (head) => head.state === "active" && head.context?.basis === basis,
  );
  const [known] = current ? await listMemories(db, caller, { ids: [current.id] }) : [];
  const method = model ? "model" : "extractive";
  const read = [...new Map(evidence.map(({ memory }) => [memory.id, memory])).values()].sort((a, b) => a.time - b.time);
  const citedIn = (text: string): MemoryHead[] => read.filter(({ id }) => text.includes(id));
  if (known) return { id: known.id, text: known.text, method, sources: citedIn(known.text) };

  const synthesis = model && (await synthesise(context, topic, evidence));
  const degraded = typeof synthesis === "string" ? synthesis : undefined;
  const points = Array.isArray(synthesis) ? synthesis : extract(topic, evidence);
  const cite = ({ id, time }: MemoryHead): string => `${id} ${dayOf(time, config.time_zone)}`;
  const lines = points.map(({ text, sources }) => `- ${text} (${[...new Set(sources.map(cite))].join(", ")})`);
  const { text } = await cleanText(lines.join("\n"));
  const sources = citedIn(text);
  const projects = [...new Set(sources.flatMap((memory) => memory.project ?? []))];
  const draft: Draft = {
    kind: "reflection",
    category: "discovery",
    title: topic,
    text,
    origin,
    project: projects.find((name) => name === caller.place.project) ?? projects[0] ?? null,
    private: projects.length > 1 || sources.some((memory) => memory.private),
    context: { basis: degraded ? null : basis },
  };
  const [written] = await writeMemories(context, [draft], {
    alongside: (tx, [one]) =>
      insertCitations(
        tx,
        one!.id,
        sources.map(({ id }) => ({ memory: id, basis: true })),
      ),
  });
  return { id: written!.id, text, method: degraded ? "extractive" : method, sources, ...(degraded && { degraded }) };
}
