import * as z from "zod";
import { translate } from "../translation.ts";

// These have no counterpart in haima. Each says so, in a reply that a script reads as "none".

const NO_HALLWAYS = "haima keeps no hallways. For what connects two people or things, use mempalace_kg_query.";
const NO_MESH = "haima has no mesh of peers. Its stores exchange changes through a folder, with `haima sync`.";

export const list_hallways = translate({
  description: NO_HALLWAYS,
  input: { wing: z.string().optional(), limit: z.int().default(100), offset: z.int().default(0) },
  run: async ({ limit, offset }) => ({ hallways: [], total: 0, count: 0, offset, limit, unsupported: NO_HALLWAYS }),
});

export const delete_hallway = translate({
  description: NO_HALLWAYS,
  input: { hallway_id: z.string() },
  effect: "removes",
  run: async () => ({ deleted: false, unsupported: NO_HALLWAYS }),
});

export const mesh_peers = translate({
  description: NO_MESH,
  input: {},
  run: async () => ({ peers: [], unnamed_origins: [], origin_profiles: {}, unsupported: NO_MESH }),
});
