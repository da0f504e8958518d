import * as z from "zod";
import { oneLine } from "../../../base/text/inert.ts";
import type { InputOf } from "../../app/operations.ts";
import type { Session, Tool } from "../../client/tool.ts";
import { totals } from "../memories.ts";
import { actingAs, toolSet, translate } from "../translation.ts";
import * as context from "./context.ts";
import { exportMemories } from "./export.ts";
import { recall as ranked, recalled } from "./recall.ts";

const agent_id = z.string().trim().min(1).max(100);
const values = z.record(z.string(), z.unknown()).optional();
const REFLECTION_IMPORTANCE = 0.8;

/** In MemoryMCP each agent has a store of its own, which follows it from project to project. */
async function keep({ call, caller }: Session, memory: InputOf<"remember">): Promise<string> {
  return (await call("remember", { ...memory, private: true, global: !caller.projects })).id;
}

const initialize_agent = translate({
  description: "Register an agent, or change its personality.",
  input: { agent_id, personality: z.string().optional(), metadata: values },
  effect: "adds",
  async run({ agent_id, personality = null, metadata = {} }, session) {
    await actingAs(session, agent_id).call("register_agent", { personality, metadata });
    return `Agent '${agent_id}' initialized. Its memories are private, and kept in ${session.config.url ?? session.config.home}.`;
  },
});

const observe = translate({
  description: "Store a memory that only this agent can see.",
  input: {
    agent_id,
    content: z.string(),
    importance: z.number().min(0).max(1).default(0.5),
    tags: z.array(z.string()).optional(),
    context: values,
  },
  effect: "adds",
  async run({ agent_id, content, context, ...fields }, session) {
    // Under the path that MemoryMCP's filters look in.
    const here = { system: { cwd: session.caller.place.directory } };
    const id = await keep(actingAs(session, agent_id), { text: content, ...fields, context: context ?? here });
    return `Memory #${id} stored for agent '${agent_id}'`;
  },
});

const recall = translate({
  description: "Recall memories by relevance, recency and importance. Without a query, the newest.",
  input: {
    agent_id,
    query: z.string().optional(),
    limit: z.int().min(1).max(50).default(10),
    recency_bias: z.boolean().default(true),
  },
  async run({ agent_id, query, limit, recency_bias }, session) {
    const own = actingAs(session, agent_id);
    if (query?.trim()) return ranked(own, query, limit, recency_bias);
    return (await own.call("list_memories", { agent: own.caller.agent, limit })).memories.map((memory) =>
      recalled(memory),
    );
  },
});

const reflect = translate({
  description: "Count the themes in your memories of a topic, and store the result.",
  input: { agent_id, topic: z.string(), depth: z.int().min(5).max(100).default(20) },
  effect: "adds",
  async run({ agent_id, topic, depth }, session) {
    const own = actingAs(session, agent_id);
    const memories = (await ranked(own, topic, 100, false))
      .filter(({ tags }) => !tags.includes("reflection"))
      .slice(0, depth);
    if (memories.length === 0) return `No memories found related to '${topic}'.`;
    const themes = Object.entries(
      totals(
        memories.flatMap(({ tags }) => tags),
        String,
      ),
    );
    const text = [
      `Reflection on '${oneLine(topic)}', from ${memories.length} related memories:`,
      ...themes.map(([tag, count]) => `- ${tag}: ${count}`),
    ].join("\n");
    const tags = ["reflection", oneLine(topic).slice(0, 100).toWellFormed()];
    const context = { topic, memory_count: memories.length };
    await keep(own, { text, kind: "reflection", importance: REFLECTION_IMPORTANCE, tags, context });
    return text;
  },
});

const list_agents = translate({
  description: "List the registered agents, the most recently connected first.",
  input: {},
  run: async (_input, { call }) =>
    (await call("agents", {})).agents.map(({ name, created_at, seen_at, personality, metadata }) => ({
      agent_id: name,
      created_at,
      last_connected: seen_at,
      personality,
      metadata,
    })),
});

const export_memories = translate({
  description: "Write your memories to a file, and give its path.",
  input: {
    agent_id,
    format: z.enum(["json", "markdown"]).default("json"),
    include_metadata: z.boolean().default(true),
  },
  effect: "adds",
  run: ({ agent_id, format, include_metadata }, session) =>
    exportMemories(actingAs(session, agent_id), format, include_metadata),
});

export const tools: Tool[] = toolSet(
  { prefix: "" },
  { initialize_agent, observe, recall, reflect, list_agents, export_memories, ...context },
);
