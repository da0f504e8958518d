import { extname } from "node:path";
import { derivedId } from "../../../base/ids.ts";
import { timeOf } from "../json.ts";
import type { ForeignDatabase } from "./database.ts";
import { GRAPH_TABLES, readGraph } from "./graph.ts";
import { categoryOf } from "./halls.ts";
import { type Entry, type Store, textIn } from "./store.ts";

function namesIn(database: ForeignDatabase, table: string): Map<unknown, string | undefined> {
  return new Map([...database.rows(table)].map((row) => [row.id, textIn(row.name)]));
}

function* readPalace(database: ForeignDatabase): Iterable<Entry> {
  const wings = namesIn(database, "wings");
  const rooms = namesIn(database, "rooms");
  const origins = new Map<string, string>();
  for (const row of database.rows("drawers")) {
    const text = textIn(row.content);
    if (!text) {
      yield { table: "drawers", skipped: "no text" };
      continue;
    }
    const [project, topic, source] = [wings.get(row.wing_id), rooms.get(row.room_id), textIn(row.source_file)];
    const hall = textIn(row.hall);
    // Row numbers repeat from one palace to the next, and mem changed how it hashes.
    const origin = `mem:${derivedId("", project, topic, hall, source, text)}`;
    origins.set(String(row.id), origin);
    const time = timeOf(row.created_at);
    yield {
      table: "drawers",
      record: {
        type: "memory",
        origin,
        kind: source && extname(source) ? "document" : "note",
        text,
        project,
        topic,
        category: categoryOf(hall),
        source,
        time,
        storedAt: time,
        context: { hall, source_type: textIn(row.source_type) },
      },
    };
  }
  yield* readGraph(database, (triple) => origins.get(String(triple.source_drawer_id)));
  yield* database.remainder(
    ["drawers", ...GRAPH_TABLES],
    [
      [/^(?:wings|rooms)$/, "kept as the projects and topics of their drawers"],
      [/^(?:closets|search_\w+|hnsw_cache)$/, "derived"],
    ],
  );
}

export const mem: Store = {
  system: "mem",
  partsAt: ({ path, databases }) =>
    databases(path)
      .filter((database) => database.has("drawers", "content", "wing_id"))
      .map(readPalace),
};
