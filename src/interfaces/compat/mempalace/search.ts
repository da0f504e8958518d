import { basename } from "node:path";
import * as z from "zod";
import { fold } from "../../../base/text/fold.ts";
import { rounded } from "../../../base/text/rounding.ts";
import { findMatches, placeOf, wingOf } from "../memories.ts";
import { translate } from "../translation.ts";
import { periodFields, periodOf } from "./period.ts";

const optional = z.string().optional();
const PREVIEW = 200;

function pairsOf(text: string): Set<string> {
  const characters = [...` ${fold(text).replace(/\s+/g, " ").trim()}`];
  return new Set(characters.slice(1).map((character, at) => characters[at] + character));
}

/** The share of character pairs that two texts have in common, which needs no model. */
function likeness(a: string, b: string): number {
  const [ours, theirs] = [pairsOf(a), pairsOf(b)];
  return rounded((2 * [...ours].filter((pair) => theirs.has(pair)).length) / (ours.size + theirs.size));
}

export const search = translate({
  description: "Search drawers. Returns verbatim text, best first.",
  input: {
    query: z.string(),
    limit: z.int().default(5),
    wing: optional,
    room: optional,
    max_distance: z.number().default(1.5),
    source_file: optional,
    ...periodFields,
    cli_compatible: z.boolean().optional(),
    // haima weighs words and vectors together, and holds only text.
    candidate_strategy: z.enum(["vector", "union"]).optional(),
    include_media: z.boolean().optional(),
    query_task: z.enum(["search", "code"]).optional(),
    context: optional,
    mode: z.enum(["auto", "keyword", "hybrid"]).optional(),
  },
  async run({ query, limit, wing, room, max_distance, mode, source_file, since, before, cli_compatible }, session) {
    const wanted = {
      query,
      mode,
      source: source_file,
      ...periodOf({ since, before }, session),
      ...placeOf(wing, room),
      limit: Math.min(100, Math.max(1, limit)),
    };
    const matches = await findMatches(session, wanted);
    const results = matches.map(({ memory, text, relevance, passage }) => ({
      drawer_id: memory.id,
      text,
      wing: wingOf(memory),
      room: memory.topic,
      source_file: basename(memory.source ?? ""),
      source_path: memory.source ?? "",
      created_at: memory.time,
      filed_at: memory.time,
      authored_at: memory.time,
      authored_at_source: "filed_at",
      content_date: null,
      content_date_source: "unknown",
      bm25_score: passage.score,
      similarity: relevance,
      distance: rounded(1 - relevance),
      effective_distance: rounded(1 - relevance),
      closet_boost: 0,
      matched_via: "drawer",
      tags: memory.tags,
    }));
    if (cli_compatible) {
      const shown = results.map(
        (hit, at) => `[${at + 1}] ${hit.wing} / ${hit.room}\nSource: ${hit.source_file}\n\n${hit.text}\n`,
      );
      return { query, cli_output: shown.join("\n") || "No results." };
    }
    return {
      query,
      filters: {
        wing: wing ?? null,
        room: room ?? null,
        source_file: source_file ?? null,
        since: since ?? null,
        before: before ?? null,
      },
      total_before_filter: results.length,
      results: results.filter(({ distance }) => max_distance <= 0 || distance <= max_distance),
    };
  },
});

export const check_duplicate = translate({
  description: "Check whether content is already filed.",
  input: { content: z.string(), threshold: z.number().default(0.9) },
  async run({ content, threshold }, session) {
    // In lower case and unquoted, so that nothing in it is taken for an operator.
    const query = content.slice(0, 2_000).toLowerCase().replaceAll('"', " ");
    const ids = (await findMatches(session, { query, mode: "keyword", limit: 5 })).map(({ memory }) => memory.id);
    const { memories } = await session.call("list_memories", { ids, budget: content.length * 4 + 1 });
    const matches = memories
      .map((memory) => ({
        id: memory.id,
        wing: wingOf(memory),
        room: memory.topic,
        similarity: likeness(content, memory.text),
        content: memory.text.slice(0, PREVIEW).toWellFormed(),
      }))
      .filter(({ similarity }) => similarity >= threshold)
      .sort((a, b) => b.similarity - a.similarity);
    return { is_duplicate: matches.length > 0, matches };
  },
});
