import { dirname, join } from "node:path";
import { arrayOf, isObject, objectOf, timeOf, tryJson } from "../json.ts";
import { type ChromaRow, type Collection, collectionsOf, isChroma } from "./chroma.ts";
import type { ForeignDatabase } from "./database.ts";
import { GRAPH_TABLES, holdsGraph, readGraph } from "./graph.ts";
import { categoryOf } from "./halls.ts";
import { type Entry, isFile, readText, type Store, textIn } from "./store.ts";

const DRAWERS = "mempalace_drawers";
const DOCUMENT = "chroma:document";

function originOf(drawer: unknown): string | undefined {
  return textIn(drawer) && `mempalace:${drawer}`;
}

function drawerEntry({ id, metadata, created }: ChromaRow, timeZone: string, rows: number = 1): Entry {
  const { [DOCUMENT]: document, wing, room, source_file, added_by, agent, filed_at, ...rest } = metadata;
  const text = textIn(document);
  if (room === "_registry" || id.startsWith("_reg_")) return { table: DRAWERS, rows, skipped: "bookkeeping" };
  if (!text) return { table: DRAWERS, rows, skipped: "no text" };
  // MemPalace writes local times without a zone, and Chroma UTC.
  const storedAt = timeOf(filed_at, timeZone) ?? timeOf(created);
  const isDiary = rest.type === "diary_entry";
  return {
    table: DRAWERS,
    rows,
    record: {
      type: "memory",
      origin: originOf(id)!,
      kind: isDiary ? "diary" : source_file ? "document" : "note",
      text,
      project: textIn(wing),
      topic: textIn(room),
      category: categoryOf(rest.hall),
      agent: textIn(agent) ?? textIn(added_by),
      source: textIn(source_file),
      time: timeOf(rest.content_date, timeZone) ?? storedAt,
      storedAt,
      context: { ...rest, drawer_id: id },
    },
  };
}

/** A long note or diary entry was cut into pieces to fit a model, and is made whole again. */
function* readDrawers(drawers: Collection, timeZone: string): Iterable<Entry> {
  const pieces = new Map<string, ChromaRow[]>();
  for (const row of drawers.rows()) {
    const parent = textIn(row.metadata.parent_drawer_id ?? row.metadata.parent_entry_id);
    if (!parent) yield drawerEntry(row, timeZone);
    else if (pieces.has(parent)) pieces.get(parent)!.push(row);
    else pieces.set(parent, [row]);
  }
  for (const [id, rows] of pieces) {
    rows.sort((a, b) => Number(a.metadata.chunk_index) - Number(b.metadata.chunk_index));
    const { chunk_index: _index, parent_drawer_id: _drawer, parent_entry_id: _entry, ...shared } = rows[0]!.metadata;
    const metadata = { ...shared, [DOCUMENT]: rows.map((row) => row.metadata[DOCUMENT] ?? "").join("") };
    yield drawerEntry({ id, metadata, created: rows[0]!.created }, timeZone, rows.length);
  }
}

function* readChroma(database: ForeignDatabase, timeZone: string): Iterable<Entry> {
  for (const collection of collectionsOf(database)) {
    const { name: table } = collection;
    const skipped = /^mempalace_(?:closets|compressed)$/.test(table) ? "derived" : "not a collection of MemPalace";
    if (table === DRAWERS) yield* readDrawers(collection, timeZone);
    else yield { table, rows: collection.count(), skipped };
  }
}

function* readKnowledge(database: ForeignDatabase): Iterable<Entry> {
  yield* readGraph(
    database,
    (row) => originOf(row.source_drawer_id) ?? textIn(row.source_file) ?? textIn(row.source_closet),
  );
  yield* database.remainder(GRAPH_TABLES, []);
}

function* readTunnels(path: string): Iterable<Entry> {
  const table = "tunnels.json";
  const tunnels = tryJson(readText(path));
  if (!Array.isArray(tunnels)) yield { table, skipped: "not a JSON list" };
  for (const tunnel of arrayOf(tunnels)) {
    const { source, target, label, created_at } = objectOf(tunnel);
    const [from, to] = [source, target].filter(isObject).flatMap((end) => {
      const [project, topic] = [textIn(end.wing), textIn(end.room)];
      return project && topic ? { project, topic, origin: originOf(end.drawer_id) } : [];
    });
    yield from && to
      ? { table, record: { type: "link", from, to, label: textIn(label), time: timeOf(created_at) } }
      : { table, skipped: "an end has no wing or room" };
  }
}

export const mempalace: Store = {
  system: "MemPalace",
  partsAt({ path, isFolder, timeZone, databases }) {
    const palaces = [...databases(path), ...databases(join(path, "palace"))].filter(
      (database) => isChroma(database) && collectionsOf(database).some(({ name }) => name === DRAWERS),
    );
    // The graph and the tunnels lie in the palace or beside it.
    const folders = new Set(palaces.flatMap((palace) => [dirname(palace.path), dirname(dirname(palace.path))]));
    if (isFolder) folders.add(path);
    const near = (name: string): string[] => [...folders].map((folder) => join(folder, name));
    const graphs = new Set([path, ...near("knowledge_graph.sqlite3")].flatMap(databases));
    const tunnels = [...near("tunnels.json"), path].filter((file) => file.endsWith("tunnels.json") && isFile(file));
    return [
      ...palaces.map((palace) => readChroma(palace, timeZone)),
      ...[...graphs].filter((database) => holdsGraph(database, "source_closet")).map(readKnowledge),
      ...tunnels.map(readTunnels),
    ];
  },
};
