import { statSync } from "node:fs";
import { join } from "node:path";
import { derivedId } from "../../../base/ids.ts";
import { decode } from "../decode.ts";
import { readHead } from "../file.ts";
import { arrayOf } from "../json.ts";
import { entityEntry, labelled } from "./graph.ts";
import { type Entry, isFile, objectIn, readText, type Store, textIn } from "./store.ts";

function* readLines(source: string): Iterable<Entry> {
  // The format has no times, so the file's own is the nearest there is.
  const time = statSync(source).mtimeMs;
  for (const line of readText(source).split("\n").filter(textIn)) {
    const row = objectIn(line) ?? {};
    const [name, subject, predicate, object] = [row.name, row.from, row.relationType, row.to].map(textIn);
    if (row.type === "entity" && name) {
      const observations = arrayOf(row.observations).map(textIn);
      yield observations.some(Boolean)
        ? { table: "entities", skipped: "named in each of its observations" }
        : entityEntry(name, row.entityType, undefined, time);
      for (const observation of observations) {
        const origin = `memory-server:${derivedId("", name, observation)}`;
        // An observation such as "Prefers tea" says nothing without its entity.
        const text = `${labelled(name, row.entityType)}: ${observation}`;
        yield observation
          ? { table: "observations", record: { type: "memory", origin, kind: "note", text, source, time } }
          : { table: "observations", skipped: "no text" };
      }
    } else if (row.type === "relation" && subject && predicate && object) {
      yield { table: "relations", record: { type: "fact", subject, predicate, object, source, time } };
    } else yield { table: "other lines", skipped: "neither an entity nor a relation" };
  }
}

function isGraph(path: string): boolean {
  const head = decode(readHead(path, statSync(path).size));
  return /^[ \t]*\{(?=.*"type"\s*:\s*"(?:entity|relation)").*"(?:entityType|relationType)"/m.test(head);
}

/** The reference memory server of the Model Context Protocol. */
export const memoryServer: Store = {
  system: "MCP memory server",
  partsAt: ({ path }) =>
    [path, join(path, "memory.jsonl"), join(path, "memory.json")].filter(isFile).filter(isGraph).map(readLines),
};
