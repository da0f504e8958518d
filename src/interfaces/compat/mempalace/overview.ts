import * as z from "zod";
import { translate } from "../translation.ts";
import { drawersBy, listHalls, roomsByWing } from "../wings.ts";

const PROTOCOL =
  "Search or query the graph before you answer about a person, project or past event. File decisions as drawers, " +
  "verbatim. When a fact changes, invalidate the old one and add the new. Write a diary entry when a session ends.";
const AAAK =
  'AAAK is a one-line digest: ENTITIES|topics|"quote"|WEIGHT|EMOTIONS|FLAGS. It is stored if you send it, but ' +
  "plain sentences are found far more reliably, and digests are made for you.";

export const status = translate({
  description: "Count drawers by wing and room.",
  input: {},
  async run(_input, session) {
    const halls = await listHalls(session);
    return {
      total_drawers: halls.reduce((sum, { count }) => sum + count, 0),
      wings: drawersBy(halls, "wing"),
      rooms: drawersBy(halls, "room"),
      backend: "haima",
      protocol: PROTOCOL,
      aaak_dialect: AAAK,
    };
  },
});

export const list_wings = translate({
  description: "List wings, with their drawer counts.",
  input: {},
  run: async (_input, session) => ({ wings: drawersBy(await listHalls(session), "wing") }),
});

export const list_rooms = translate({
  description: "List the rooms of a wing, or of all.",
  input: { wing: z.string().optional() },
  run: async ({ wing }, session) => ({ wing: wing ?? "all", rooms: drawersBy(await listHalls(session, wing), "room") }),
});

export const get_taxonomy = translate({
  description: "Count drawers in each room of each wing.",
  input: {},
  run: async (_input, session) => ({ taxonomy: roomsByWing(await listHalls(session)) }),
});

export const get_aaak_spec = translate({
  description: "Describe the AAAK digest format.",
  input: {},
  run: async () => ({ aaak_spec: AAAK }),
});

export const hook_settings = translate({
  description: "Show how hooks save.",
  input: { silent_save: z.boolean().optional(), desktop_toast: z.boolean().optional() },
  run: async ({ silent_save, desktop_toast }) => ({
    success: true,
    settings: { silent_save: true, desktop_toast: false },
    ...((silent_save === false || desktop_toast) && {
      updated: [],
      message: "haima's hooks always save silently and show no toast, so nothing was changed.",
    }),
  }),
});

export const memories_filed_away = translate({
  description: "Say how many messages of the last day were saved.",
  input: {},
  async run(_input, { call }) {
    const since = new Date(Date.now() - 86_400_000).toISOString();
    const { memories, total } = await call("list_memories", { kind: "message", since, limit: 1, budget: 1 });
    return {
      status: total > 0 ? "ok" : "quiet",
      message: `Messages filed in the last day: ${total}.`,
      count: total,
      timestamp: memories[0]?.time ?? null,
    };
  },
});

export const reconnect = translate({
  description: "Check that the store answers.",
  input: {},
  async run(_input, { call, config }) {
    const { memories } = await call("status", {});
    const isKeywordOnly = !config.url && !config.embeddings.model;
    return {
      success: true,
      message: "Connected. Writes by other processes are always visible.",
      drawers: memories,
      vector_disabled: isKeywordOnly,
      vector_disabled_reason: isKeywordOnly ? "No embedding model is set, so search goes by keywords." : "",
    };
  },
});
