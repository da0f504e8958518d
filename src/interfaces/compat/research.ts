import * as z from "zod";
import { oneLine } from "../../base/text/inert.ts";
import type { Attribution } from "../../memory/memories/fields.ts";
import type { Session, Tool } from "../client/tool.ts";
import { toolSet, translate } from "./translation.ts";

/** Deep research reads whole documents, and has no way to ask for a next page. */
const FETCHED_TOKENS = 20_000;

function titleOf({ time, title, source, speaker, agent }: Attribution): string {
  return oneLine(`${time.slice(0, 10)} · ${title ?? speaker ?? source?.split(/[/\\]/).at(-1) ?? agent}`);
}

/** ChatGPT cites a result by its address, which opens the memory in the panel. */
function urlOf(id: string, { origin }: Session): string {
  return origin ? `${origin}/#/search?id=${encodeURIComponent(id)}` : `haima:${encodeURIComponent(id)}`;
}

const search = translate({
  description: "Search the user's long-term memory: notes, documents and conversations with other agents.",
  input: { query: z.string() },
  async run({ query }, session) {
    const { results } = await session.call("search", { query });
    const best = results.filter(({ id }, index) => results.findIndex((other) => other.id === id) === index);
    return {
      results: best.map((hit) => ({ id: hit.id, title: titleOf(hit), text: hit.text, url: urlOf(hit.id, session) })),
    };
  },
});

const fetch = translate({
  description: "Read the full text behind a search result's id.",
  input: { id: z.string() },
  async run(input, session) {
    const { id, kind, text, remaining, memory } = await session.call("get", { id: input.id, budget: FETCHED_TOKENS });
    const { time, agent, speaker, project, source, state, superseded_by, conversation } = memory ?? {};
    const metadata = {
      kind,
      time,
      agent,
      speaker,
      project,
      source,
      state,
      superseded_by,
      conversation,
      characters_left_out: remaining,
    };
    return { id, title: memory ? titleOf(memory) : id, text, url: urlOf(id, session), metadata };
  },
});

/** The two tools that ChatGPT's deep research asks for. It wants each result both as text and as structured content. */
export const tools: Tool[] = toolSet({ prefix: "" }, { search, fetch }).map((tool) => ({
  ...tool,
  async run(args, session) {
    const result = await tool.run(args, session);
    return { ...result, structuredContent: JSON.parse((result.content[0] as { text: string }).text) };
  },
}));
