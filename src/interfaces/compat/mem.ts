import { basename } from "node:path";
import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { oneLine } from "../../base/text/inert.ts";
import type { Tool } from "../client/tool.ts";
import { addFact, arrows, queryFacts } from "./facts.ts";
import { fileOnce, findMatches, placeOf, wingOf } from "./memories.ts";
import { explain, toolSet, translate } from "./translation.ts";
import { drawersBy, listHalls, roomsByWing } from "./wings.ts";

const HITS = 5;
const text = z.string();
const optional = z.string().optional();

function lines(items: string[], whenEmpty: string): string {
  return items.map(oneLine).join("\n") || whenEmpty;
}

const search = translate({
  description: "Search the memory palace.",
  input: {
    query: text,
    wing: optional,
    room: optional,
    mode: z.enum(["bm25", "vector", "hybrid"]).default("bm25"),
    session_ids: z.array(text).optional(),
  },
  async run({ query, wing, room, mode, session_ids: sessions }, session) {
    if (mode !== "bm25" && !session.config.url && !session.config.embeddings.model) {
      throw new HaimaError("PROVIDER_MISSING", `${mode} search needs a model.`, "Set `embeddings.model`, or use bm25.");
    }
    const wanted = { query, ...placeOf(wing, room), mode: mode === "bm25" ? ("keyword" as const) : mode, limit: HITS };
    const sources = sessions?.length ? sessions : [undefined];
    const found = await Promise.all(sources.map((source) => findMatches(session, { ...wanted, source })));
    const best = found
      .flat()
      .sort((a, b) => b.passage.score - a.passage.score)
      .slice(0, HITS);
    const hits = best.map(({ memory, text, passage }, index) => {
      const head = `[${index + 1}] ${wingOf(memory)}/${memory.topic} (${passage.score.toFixed(3)})`;
      return `${oneLine(head)}\n${oneLine(basename(memory.source ?? ""))}\n${text}\n\n`;
    });
    return hits.join("") || "No results";
  },
});

export const tools: Tool[] = toolSet(
  { prefix: "mem_", failure: (error) => `Error: ${explain(error)}` },
  {
    search,
    add_drawer: translate({
      description: "Store verbatim content in a wing and room.",
      input: { content: text, wing: text, room: text.default("general") },
      effect: "adds",
      async run({ content, wing, room }, session) {
        const { id, isNew } = await fileOnce(session, { text: content, ...placeOf(wing, room), category: "fact" });
        return isNew ? `Stored in ${wing}/${room} (#${id})` : "Duplicate";
      },
    }),
    status: translate({
      description: "Count wings, rooms and drawers.",
      input: {},
      async run(_input, session) {
        const wings = Object.values(roomsByWing(await listHalls(session)));
        const rooms = wings.flatMap(Object.values);
        return `Wings: ${wings.length}, Rooms: ${rooms.length}, Drawers: ${rooms.reduce((sum, count) => sum + count, 0)}`;
      },
    }),
    wake_up: translate({
      description: "Load identity and critical facts at the start of a session.",
      input: { wing: optional },
      async run({ wing }, session) {
        const { text: context } = await session.call("wake_up", { project: placeOf(wing).project });
        const wings = Object.entries(roomsByWing(await listHalls(session, wing))).map(
          ([name, rooms]) => `${name}: ${Object.keys(rooms).slice(0, HITS).join(", ")}`,
        );
        const { memories } = await session.call("list_memories", { ...placeOf(wing), limit: HITS, budget: 1 });
        const recent = memories.map((memory) => `- ${wingOf(memory)}/${memory.topic}`);
        return `${context}\n\n${lines(["## L1 — CRITICAL FACTS", ...wings, "RECENT:", ...recent], "")}`;
      },
    }),
    kg_query: translate({
      description: "List an entity's facts, in both directions.",
      input: { entity: text, as_of: optional },
      async run({ entity, as_of }, session) {
        const facts = await queryFacts(session, { entity, as_of, direction: "both", ended: true });
        return lines(
          facts.map((fact) => `${arrows(fact)} (${fact.valid_from ?? ""})`),
          "No facts found",
        );
      },
    }),
    kg_add: translate({
      description: "Add a fact to the knowledge graph.",
      input: { subject: text, predicate: text, object: text, from: optional },
      effect: "adds",
      run: async (fact, session) => `Added: ${arrows(fact)} (${(await addFact(session, fact)).slice(0, 12)})`,
    }),
    list_wings: translate({
      description: "List the wings.",
      input: {},
      run: async (_input, session) =>
        lines(
          Object.keys(drawersBy(await listHalls(session), "wing")).map((wing) => `- ${wing} (project)`),
          "No wings",
        ),
    }),
    list_rooms: translate({
      description: "List a wing's rooms.",
      input: { wing: text },
      run: async ({ wing }, session) =>
        lines(
          Object.keys(drawersBy(await listHalls(session, wing), "room")).map((room) => `- ${room}`),
          "Wing not found",
        ),
    }),
  },
);
