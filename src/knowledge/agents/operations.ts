import * as z from "zod";
import { oneLine, quote } from "../../base/text/inert.ts";
import { plural } from "../../base/text/plural.ts";
import { tally } from "../../memory/memories/tallies.ts";
import type { BrowseView, Item } from "../../memory/memories/view.ts";
import { Extras, Name } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { isoTime } from "../../store/runtime/when.ts";
import { clearWorkingState, registerAgent, setWorkingState } from "./agents.ts";
import type { Agent } from "./record.ts";
import { listAgents, listWorkingStates } from "./sql.ts";

const LONGEST_TEXT = 100_000;

export const AgentOutput = z.object({
  name: z.string().describe("What it acts under"),
  personality: z.string().nullable().describe("How it described itself"),
  metadata: z.record(z.string(), z.unknown()).describe("Its own keys"),
  created_at: z.string().describe("When it was first seen"),
  seen_at: z.string().describe("When it was last seen"),
});

export function agentOutput({ createdAt, seenAt, ...agent }: Agent): z.output<typeof AgentOutput> {
  return { ...agent, created_at: isoTime(createdAt), seen_at: isoTime(seenAt) };
}

export const registerAgentOperation = defineOperation({
  summary: "Register an agent, or change its description",
  access: "write",
  input: z.strictObject({
    name: Name.optional().describe("Default: you"),
    personality: z.string().max(10_000).nullish().describe("Its role and manner"),
    metadata: Extras.optional().describe("Your own keys, as JSON"),
  }),
  output: AgentOutput,
  commands: [{ path: "agent register", args: ["name"], example: "reviewer --personality careful" }],
  run: async (input, context) =>
    agentOutput(await registerAgent(context, { ...input, name: input.name ?? context.caller.agent })),
  render: ({ name }) => `Registered ${name}.`,
});

export const agents = defineOperation({
  summary: "List the registered agents, the most recently seen first",
  access: "read",
  input: z.strictObject({ name: Name.optional().describe("Only this one") }),
  output: z.object({ agents: z.array(AgentOutput).describe("Each that is known") }),
  commands: [{ path: "agent list", args: ["name"] }],
  run: async ({ name }, { db, caller }) => ({ agents: (await listAgents(db, caller, name)).map(agentOutput) }),
  render: (output) =>
    output.agents
      .flatMap(({ name, personality, metadata, seen_at }) => [
        `${name} (seen ${seen_at})`,
        ...(personality ? [quote(personality)] : []),
        ...(Object.keys(metadata).length > 0 ? [quote(JSON.stringify(metadata))] : []),
      ])
      .join("\n") || "No agent is registered.",
});

export const StateOutput = z.object({
  entries: z
    .array(
      z.object({
        key: z.string().describe("Its name"),
        text: z.string().describe("Its value"),
        time: z.string().describe("When it was saved"),
      }),
    )
    .describe("What is saved"),
  cleared: z.int().describe("How many were removed"),
});

export const workingState = defineOperation({
  summary: "Read or set your private working state, which is never searched",
  access: "read",
  accessFor: ({ text, clear }) => (text === undefined && !clear ? "read" : "write"),
  input: z.strictObject({
    key: Name.optional().describe("Default: all of them, or `notes` when setting"),
    text: z.string().max(LONGEST_TEXT).optional().describe("The new value"),
    clear: z.boolean().optional().describe("Remove the key, or all of them"),
  }),
  output: StateOutput,
  commands: [{ path: "agent state", args: ["key", "text"], example: 'focus "the refund bug"' }],
  async run({ key, text, clear }, context) {
    const cleared = clear ? await clearWorkingState(context, key) : 0;
    if (text !== undefined) await setWorkingState(context, key ?? "notes", text);
    const states = await listWorkingStates(context.db, context.caller);
    const asked = states.filter((state) => key === undefined || state.key === key);
    return {
      entries: asked.map((state) => ({ key: state.key, text: state.text, time: isoTime(state.time) })),
      cleared,
    };
  },
  render: ({ entries, cleared }) =>
    [
      ...(cleared > 0 ? [`Cleared ${plural(cleared, "key")}.`] : []),
      ...entries.map(({ key, text, time }) => `${oneLine(key)} (${time})\n${quote(text)}`),
    ].join("\n") || "The working state is empty.",
});

/** Those that wrote memories, and those that only registered. */
export const agentsView: BrowseView = async ({ db, caller }, { filter, limit, offset }) => {
  const items = new Map<string | null, Item>();
  for (const { name, count, latest } of await tally(db, caller, filter, "agent", offset + limit))
    items.set(name, { name, count, time: isoTime(latest) });
  for (const { name, personality, metadata, seenAt } of await listAgents(db, caller, filter.agent)) {
    const item = items.get(name) ?? (filter.project ? undefined : { name, count: 0, time: isoTime(seenAt) });
    if (item) items.set(name, { ...item, text: personality ?? undefined, details: { personality, metadata } });
  }
  return [...items.values()].slice(offset, offset + limit);
};
