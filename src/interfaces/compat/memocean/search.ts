import { basename, extname } from "node:path";
import * as z from "zod";
import type { HaimaError } from "../../../base/errors.ts";
import { highlights } from "../../../base/text/highlight.ts";
import { parseQuery } from "../../../base/text/query.ts";
import { countTokens } from "../../../base/text/tokens.ts";
import type { Kind } from "../../../memory/memories/memory.ts";
import type { Session } from "../../client/tool.ts";
import { findMatches, type Match, type Memory } from "../memories.ts";
import { explain, translate } from "../translation.ts";
import { slugOf, sonarOf } from "./slugs.ts";

const EXCERPT = 200;
const LEAD_IN = 60;
const RADAR_KINDS: Kind[] = ["note", "document", "diary"];
const KINDS_OF = {
  all: [...RADAR_KINDS, "page", "message"],
  ocean: ["page"],
  radar: RADAR_KINDS,
  messages: ["message"],
} satisfies Record<string, Kind[]>;

const query = z.string();
const failure = (error: HaimaError): object => ({ error: explain(error), results: [] });

async function find(
  session: Session,
  kinds: Kind[],
  search: { query: string; limit: number; agent?: string },
): Promise<Match[]> {
  const limit = Math.min(100, Math.max(1, search.limit));
  const found = await Promise.all(kinds.map((kind) => findMatches(session, { ...search, kind, limit })));
  return found
    .flat()
    .sort((a, b) => b.passage.score - a.passage.score)
    .slice(0, limit);
}

/** The text around the first match, with `marks` around each. */
function excerptOf({ passage: { text } }: Match, asked: string, [open, close]: [string, string] = ["", ""]): string {
  const ranges = highlights(text, parseQuery(asked));
  const from = text.length <= EXCERPT ? 0 : Math.max(0, (ranges[0]?.[0] ?? 0) - LEAD_IN);
  const to = text.length <= EXCERPT ? text.length : from + EXCERPT - 2;
  const marked = ranges
    .filter(([start, end]) => start >= from && end <= to)
    .reduceRight(
      (rest, [start, end]) => {
        const [a, b] = [start - from, end - from];
        return rest.slice(0, a) + open + rest.slice(a, b) + close + rest.slice(b);
      },
      text.slice(from, to),
    );
  return `${from > 0 ? "…" : ""}${marked.replace(/\p{Cs}/gu, "")}${to < text.length ? "…" : ""}`;
}

function titleOf({ title, source, topic }: Memory): string {
  return title ?? (source ? basename(source, extname(source)) : topic);
}

function wikilinkOf({ kind, source }: Memory): string {
  return kind === "page" && source ? `[[${basename(source, ".md")}]]` : "";
}

export const messages_search = translate({
  description: 'Search chat messages. Takes "phrases", AND, OR and NOT.',
  input: { query, limit: z.int().default(10), bot: z.string().optional() },
  async run({ query, limit, bot }, session) {
    const results = (await find(session, ["message"], { query, limit, agent: bot })).map((match) => {
      const { id, agent, time, source, speaker, conversation, context } = match.memory;
      return {
        bot_name: agent,
        ts: time,
        source: source ?? "",
        chat_id: context?.chat_id ?? conversation ?? "",
        user: speaker ?? agent,
        message_id: context?.message_id ?? id,
        snippet: excerptOf(match, query, ["«", "»"]),
        rank: -match.passage.score,
      };
    });
    return { query, count: results.length, results };
  },
  failure,
});

export const radar_search = translate({
  description: "Search notes and documents. Gives each one's sonar line, and a slug to read it by.",
  input: { query, limit: z.int().default(5) },
  async run({ query, limit }, session) {
    const matches = await find(session, [...RADAR_KINDS, "page"], { query, limit });
    const results = await Promise.all(
      matches.map(async (match) => {
        const { id, kind, source } = match.memory;
        const clsc = await sonarOf(session, id);
        return {
          slug: slugOf(match.memory),
          clsc,
          tokens: countTokens(clsc),
          drawer_path: source ?? "",
          source_type: kind,
          sources: ["radar"],
          summary: excerptOf(match, query),
        };
      }),
    );
    return { query, count: results.length, results };
  },
});

export const ocean_search = translate({
  description: "Search the vault's pages.",
  input: { query, limit: z.int().default(10) },
  async run({ query, limit }, session) {
    const results = (await find(session, ["page"], { query, limit })).map((match) => ({
      slug: match.memory.id,
      content: match.text,
      score: match.passage.score,
      path: match.memory.source,
      source: "bm25",
      title: titleOf(match.memory),
      wikilink: wikilinkOf(match.memory),
      excerpt: excerptOf(match, query),
    }));
    return { query, count: results.length, results };
  },
  failure,
});

export const search = translate({
  description: "Search notes, documents, pages and messages together.",
  input: {
    query,
    source: z.string().default("all").describe("all, ocean, radar or messages"),
    limit: z.int().default(10),
  },
  async run({ query, source, limit }, session) {
    if (!Object.hasOwn(KINDS_OF, source))
      return { error: "source must be all, ocean, radar or messages.", results: [] };
    const matches = await find(session, KINDS_OF[source as keyof typeof KINDS_OF], { query, limit });
    const results = matches.map((match, index) => {
      const { kind, source: path } = match.memory;
      return {
        title: titleOf(match.memory),
        excerpt: excerptOf(match, query),
        source: kind === "message" ? "messages" : kind === "page" ? "ocean" : "radar",
        ref: slugOf(match.memory),
        score_rank: index + 1,
        wikilink: wikilinkOf(match.memory),
        path: path ?? "",
        drawer_path: path ?? "",
      };
    });
    return { query, source, count: results.length, results };
  },
  failure,
});
