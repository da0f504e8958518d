import { basename, dirname, join } from "node:path";
import { derivedId } from "../../../base/ids.ts";
import { arrayOf, type JsonObject, objectOf, timeOf } from "../json.ts";
import type { ForeignDatabase } from "./database.ts";
import {
  childrenOf,
  type Entry,
  fractionIn,
  isFile,
  objectIn,
  type Part,
  readText,
  type Store,
  textIn,
} from "./store.ts";

function memoryEntry(table: string, agent: string, row: JsonObject): Entry {
  const text = textIn(row.content);
  if (!text) return { table, skipped: "no text" };
  const { importance, tags, type, ...metadata } = objectIn(row.metadata) ?? {};
  const time = timeOf(row.created_at ?? row.timestamp);
  const extra = Object.keys(metadata).length > 0 ? { metadata } : {};
  return {
    table,
    record: {
      type: "memory",
      // The same in the database and in an export of it.
      origin: `memorymcp:${derivedId("", agent, textIn(row.id), time, text)}`,
      kind: type === "reflection" ? "reflection" : "note",
      text,
      agent,
      private: true,
      time,
      storedAt: time,
      tags: arrayOf(tags).flatMap((tag) => textIn(tag) ?? []),
      importance: fractionIn(importance) ?? fractionIn(row.strength),
      context: { ...objectIn(row.context), ...extra },
    },
  };
}

function* readDatabase(database: ForeignDatabase): Iterable<Entry> {
  const owner = basename(dirname(database.path));
  for (const row of database.rows("memories")) yield memoryEntry("memories", textIn(row.agent_id) ?? owner, row);
  yield* database.remainder(["memories"], []);
}

function* readExport({ agent_id, memories }: JsonObject): Iterable<Entry> {
  for (const row of arrayOf(memories)) yield memoryEntry("exports", String(agent_id), objectOf(row));
}

function agentEntry({ agent_id, personality, metadata, created_at, last_connected }: JsonObject): Entry {
  return {
    table: "agents",
    record: {
      type: "agent",
      name: String(agent_id),
      personality: textIn(personality),
      metadata: objectIn(metadata),
      time: timeOf(created_at),
      lastSeen: timeOf(last_connected),
    },
  };
}

function ofAgent(path: string): JsonObject[] {
  const json = path.endsWith(".json") && isFile(path) ? objectIn(readText(path)) : undefined;
  return textIn(json?.agent_id) ? [json!] : [];
}

export const memorymcp: Store = {
  system: "MemoryMCP",
  partsAt({ path, databases }) {
    // The data folder, its `agents`, one agent's folder, or one file.
    const places = [path, ...childrenOf(basename(path) === "agents" ? path : join(path, "agents"))];
    return places.flatMap((place): Part[] => [
      ...ofAgent(join(place, "config.json")).map((config) => [agentEntry(config)]),
      ...databases(place)
        .filter((database) => database.has("memories", "content", "metadata"))
        .map(readDatabase),
      ...[place, ...childrenOf(join(place, "exports"))]
        .flatMap(ofAgent)
        .filter(({ memories }) => Array.isArray(memories))
        .map(readExport),
    ]);
  },
};
