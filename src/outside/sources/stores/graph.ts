import { type JsonObject, timeOf } from "../json.ts";
import type { ForeignDatabase } from "./database.ts";
import { type Entry, fractionIn, objectIn, textIn } from "./store.ts";

export const GRAPH_TABLES = ["entities", "triples"];

export function holdsGraph(database: ForeignDatabase, ...columns: string[]): boolean {
  return database.has("triples", "subject", "predicate", "object", ...columns);
}

export function labelled(name: string, type: unknown): string {
  return textIn(type) && type !== "unknown" ? `${name} (${type})` : name;
}

/** In haima an entity is only the name in its facts, so what else is known of it becomes a note. */
export function entityEntry(name: string, type: unknown, properties: unknown, time: number | undefined): Entry {
  const details = Object.entries(objectIn(properties) ?? {}).map(
    ([key, value]) => `${key}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
  );
  const text = [labelled(name, type), ...details].join("\n");
  if (text === name) return { table: "entities", skipped: "only a name, which its facts carry" };
  const origin = `entity:${text}`;
  return { table: "entities", record: { type: "memory", origin, kind: "note", text, time, tags: ["entity"] } };
}

/** MemOcean, mem and MemPalace keep their facts in the same two tables, and differ in how they name a source. */
export function* readGraph(
  database: ForeignDatabase,
  sourceOf: (triple: JsonObject) => string | undefined,
): Iterable<Entry> {
  const names = new Map<unknown, string>();
  for (const row of database.rows("entities")) {
    const name = textIn(row.name) ?? textIn(row.id);
    if (!name) {
      yield { table: "entities", skipped: "no name" };
      continue;
    }
    names.set(row.id, name);
    yield entityEntry(name, row.type, row.properties, timeOf(row.created_at));
  }
  for (const row of database.rows("triples")) {
    const subject = names.get(row.subject) ?? textIn(row.subject);
    const object = names.get(row.object) ?? textIn(row.object);
    const predicate = textIn(row.predicate);
    if (!subject || !predicate || !object) {
      yield { table: "triples", skipped: "no subject, predicate or object" };
      continue;
    }
    yield {
      table: "triples",
      record: {
        type: "fact",
        subject,
        predicate,
        object,
        from: textIn(row.valid_from),
        to: textIn(row.valid_to),
        confidence: fractionIn(row.confidence),
        source: sourceOf(row),
        time: timeOf(row.extracted_at ?? row.created_at),
      },
    };
  }
}
