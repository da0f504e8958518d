import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { folder } from "../../support/folders.ts";

/** An empty store, a handle on it, and its own vault's folder. */
export async function withOcean(leg, shared = {}) {
  const store = await leg.create(shared);
  const memory = await store.open();
  await memory.browse();
  const ocean = join(store.home, "Ocean");
  return { store, memory, ocean, read: (path) => readFileSync(join(ocean, path), "utf8") };
}

/** The same, with a folder of `files` attached as Notes. */
export async function withNotes(leg, files, options = {}) {
  const opened = await withOcean(leg);
  const notes = folder(files);
  return { ...opened, notes, report: await opened.memory.attachVault({ path: notes, name: "Notes", ...options }) };
}

export function snapshot(root) {
  const files = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [path, readFileSync(path, "latin1")]));
}

export async function pageNames(memory, options = {}) {
  return (await memory.browse({ view: "pages", limit: 1000, ...options })).items.map(({ name }) => name);
}

export function numbered(count, name = "note") {
  return Object.fromEntries(Array.from({ length: count }, (_, at) => [`${name}${at}.md`, `body of ${name} word${at}`]));
}
