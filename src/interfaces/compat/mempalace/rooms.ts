import * as z from "zod";
import { fold } from "../../../base/text/fold.ts";
import type { OutputOf } from "../../app/operations.ts";
import { totals } from "../memories.ts";
import { translate } from "../translation.ts";
import { hallOf } from "../wings.ts";

const MOST = 50;
const ALL = { all_topics: true, limit: 10_000 };

interface Room {
  room: string;
  wings: string[];
  halls: string[];
  count: number;
}

function roomOf({ topic, projects, categories, count }: OutputOf<"links">["topics"][number]): Room {
  return { room: topic, wings: projects.toSorted(), halls: categories.map(hallOf), count };
}

export const traverse = translate({
  description: "Walk from a room to the rooms that share a wing with it.",
  input: { start_room: z.string(), max_hops: z.int().default(2) },
  async run({ start_room, max_hops }, { call }) {
    const { topics } = await call("links", { from: start_room, hops: Math.min(10, max_hops), limit: MOST });
    if (topics.length > 0) {
      return topics.map((topic) => ({
        ...roomOf(topic),
        hop: topic.hop,
        connected_via: topic.hop ? topic.via : undefined,
      }));
    }
    const name = fold(start_room);
    const rooms = (await call("links", ALL)).topics.map(({ topic }) => topic);
    const near = rooms.filter((room) => fold(room).includes(name) || name.includes(fold(room)));
    return { error: `Room '${start_room}' not found`, suggestions: near.slice(0, 5) };
  },
});

export const find_tunnels = translate({
  description: "Find the rooms that several wings share.",
  input: { wing_a: z.string().optional(), wing_b: z.string().optional() },
  run: async ({ wing_a, wing_b }, { call }) =>
    (await call("links", { ...ALL, project: wing_a })).topics
      .filter(({ projects }) => projects.length > 1 && (!wing_b || projects.map(fold).includes(fold(wing_b))))
      .slice(0, MOST)
      .map((topic) => ({ ...roomOf(topic), recent: topic.latest })),
});

export const graph_stats = translate({
  description: "Count rooms and the connections between wings.",
  input: {},
  async run(_input, { call }) {
    const { topics, links } = await call("links", ALL);
    const rooms = topics.map(roomOf);
    const shared = rooms.filter(({ wings }) => wings.length > 1).sort((a, b) => b.wings.length - a.wings.length);
    const edges = shared.reduce((sum, { wings }) => sum + (wings.length * (wings.length - 1)) / 2, 0);
    return {
      total_rooms: rooms.length,
      tunnel_rooms: shared.length,
      total_edges: edges,
      total_room_instances: rooms.reduce((sum, { wings }) => sum + wings.length, 0),
      passive_tunnel_rooms: shared.length,
      explicit_tunnels: links.length,
      total_connections: edges + links.length,
      rooms_per_wing: totals(
        rooms.flatMap(({ wings }) => wings),
        String,
      ),
      top_tunnels: shared.slice(0, 10).map(({ room, wings, count }) => ({ room, wings, count })),
    };
  },
});
