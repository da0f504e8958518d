import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { folder } from "../../support/folders.ts";
import { sqliteLeg } from "../../support/legs.ts";
import { recordsOf } from "../import-export/filled.ts";

/** A store with a handle, and `sync()` bound to a plain folder. */
export async function replica(path, { leg = sqliteLeg, wish = {}, ...options } = {}) {
  const store = await leg.create(options);
  const memory = await store.open();
  return { store, memory, sync: (more = {}) => memory.sync({ folder: path, plain: true, ...wish, ...more }) };
}

export async function pair(options = {}, other = options) {
  const path = folder();
  return { path, a: await replica(path, options), b: await replica(path, other) };
}

/** Syncs each in turn until nobody has anything to send. */
export async function settle(...replicas) {
  for (let round = 0; round < 8; round++) {
    let moved = 0;
    for (const one of replicas) {
      const { sent, received } = await one.sync();
      moved += sent + received;
    }
    if (moved === 0) return;
  }
  throw new Error("The replicas never fall quiet.");
}

export function filesOf(path) {
  return Object.fromEntries(readdirSync(path).map((name) => [name, readFileSync(join(path, name), "latin1")]));
}

export function bytesOf(path) {
  return Object.values(filesOf(path)).join("\n");
}

/** What a store holds, without what may rightly differ: when it first met a record, and what it knows of the past. */
export async function holdings(memory) {
  const records = (await recordsOf(memory)).filter(
    ({ type, text }) => !["haima-export", "end", "tombstone"].includes(type) && (type !== "page" || text !== undefined),
  );
  return records
    .map(({ clocks: _clocks, stored_at: _stored, earlier: _earlier, ...record }) =>
      JSON.stringify(record.type === "page" ? { ...record, created_at: undefined } : record),
    )
    .sort();
}

export async function pagesOf(memory) {
  const pages = (await recordsOf(memory)).filter(({ type, text }) => type === "page" && text !== undefined);
  return Object.fromEntries(pages.map(({ path, text }) => [path, text]));
}
