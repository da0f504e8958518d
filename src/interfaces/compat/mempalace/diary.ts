import * as z from "zod";
import { dayOf } from "../../../base/text/time.ts";
import { normaliseName } from "../../../store/runtime/caller.ts";
import { placeOf } from "../memories.ts";
import { actingAs, translate } from "../translation.ts";

export const diary_write = translate({
  description: "Write an entry in your diary.",
  input: {
    agent_name: z.string(),
    entry: z.string().optional(),
    content: z.string().optional().describe("Another name for entry"),
    topic: z.string().default("general"),
    wing: z.string().optional(),
  },
  effect: "adds",
  async run({ agent_name, content = "", entry = content, topic, wing }, session) {
    const { call, caller } = actingAs(session, agent_name);
    // A token that is limited to projects cannot open a wing of its own.
    const place = placeOf(wing || (caller.projects ? undefined : `wing_${caller.agent}`), "diary");
    const { id, agent, time } = await call("remember", { text: entry, kind: "diary", ...place, context: { topic } });
    return { success: true, entry_id: id, agent, topic, timestamp: time, chunks: 1 };
  },
});

export const diary_read = translate({
  description: "Read an agent's latest diary entries.",
  input: { agent_name: z.string(), last_n: z.int().default(10), wing: z.string().optional() },
  async run({ agent_name, last_n, wing }, { call, config }) {
    const agent = normaliseName(agent_name);
    const limit = Math.min(100, Math.max(1, last_n));
    const { memories, total } = await call("list_memories", { kind: "diary", agent, ...placeOf(wing), limit });
    const entries = memories.map(({ time, topic, context, text }) => ({
      date: dayOf(Date.parse(time), config.time_zone),
      timestamp: time,
      topic: context?.topic ?? topic,
      content: text,
    }));
    return {
      agent,
      entries,
      ...(total > 0 ? { total, showing: entries.length } : { message: "No diary entries yet." }),
    };
  },
});
