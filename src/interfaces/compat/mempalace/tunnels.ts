import * as z from "zod";
import type { OutputOf } from "../../app/operations.ts";
import { memoryNamed, wingOf } from "../memories.ts";
import { explain, translate } from "../translation.ts";

type Link = OutputOf<"link">["link"];

const text = z.string();
const optional = z.string().optional();
const MOST = 1_000;

function tunnelOf({ id, from, to, label, created_at, updated_at }: Link): object {
  const [source, target] = [from, to].map((end) => ({ wing: wingOf(end), room: end.topic, drawer_id: end.memory }));
  // A link in haima neither grows with use nor fades.
  const use = { strength: 1, stability: 1, access_count: 0, last_activated: updated_at };
  return {
    id,
    source,
    target,
    label,
    kind: "explicit",
    created_at,
    ...use,
    ...(updated_at !== created_at && { updated_at }),
  };
}

export const create_tunnel = translate({
  description: "Link a room of one wing to a room of another.",
  input: {
    source_wing: text,
    source_room: text,
    target_wing: text,
    target_room: text,
    label: optional,
    source_drawer_id: optional,
    target_drawer_id: optional,
  },
  effect: "adds",
  async run(input, session) {
    const idOf = async (drawer: string | undefined): Promise<string | undefined> =>
      drawer && ((await memoryNamed(session, "mempalace", drawer))?.id ?? drawer);
    const from = { project: input.source_wing, topic: input.source_room, memory: await idOf(input.source_drawer_id) };
    const to = { project: input.target_wing, topic: input.target_room, memory: await idOf(input.target_drawer_id) };
    return tunnelOf((await session.call("link", { from, to, label: input.label })).link);
  },
  failure: (error) => ({ error: explain(error) }),
});

export const list_tunnels = translate({
  description: "List tunnels, or those that touch a wing.",
  input: { wing: optional },
  run: async ({ wing }, { call }) => (await call("links", { project: wing, limit: MOST })).links.map(tunnelOf),
});

export const delete_tunnel = translate({
  description: "Remove a tunnel.",
  input: { tunnel_id: text },
  effect: "removes",
  run: async ({ tunnel_id }, { call }) => ({
    deleted: (await call("link", { from: tunnel_id, remove: true })).link.id,
  }),
});

export const follow_tunnels = translate({
  description: "List where a room's tunnels lead.",
  input: { wing: text, room: text },
  async run({ wing, room }, { call }) {
    const { links } = await call("links", { from: { project: wing, topic: room }, limit: MOST });
    return links.map(({ id, direction, from, to, label }) => {
      const far = direction === "outgoing" ? to : from;
      return {
        direction,
        connected_wing: wingOf(far),
        connected_room: far.topic,
        label,
        drawer_id: far.memory ?? null,
        tunnel_id: id,
        drawer_preview: far.preview,
      };
    });
  },
});
