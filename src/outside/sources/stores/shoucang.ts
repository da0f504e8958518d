import { basename, join, relative } from "node:path";
import { childrenOf, type Entry, isFile, readText, type Store } from "./store.ts";

const TOP_PAGES = ["PRINCIPLES.md", "MEMORY.md", "USER.md", "AGENT.md"];

function* readLibrary(root: string, pages: string[]): Iterable<Entry> {
  const paths = [...pages, ...childrenOf(join(root, "notes"), /\.md$/)];
  const files = Object.fromEntries(paths.map((path) => [relative(root, path).replaceAll("\\", "/"), readText(path)]));
  yield { table: "library files", rows: paths.length, record: { type: "library", files } };
  // Candidates never passed the gate, so they are documents, which wake-up leaves out.
  for (const source of childrenOf(join(root, "pending")).filter(isFile)) {
    const text = readText(source);
    const origin = `shoucang:pending/${basename(source)}`;
    yield text.trim()
      ? { table: "pending", record: { type: "memory", origin, kind: "document", text, source, tags: ["pending"] } }
      : { table: "pending", skipped: "no text" };
  }
  for (const log of childrenOf(join(root, "audit")).filter(isFile)) {
    yield { table: "audit", rows: readText(log).split("\n").filter(Boolean).length, skipped: "a log" };
  }
}

export const shoucang: Store = {
  system: "Shoucang",
  partsAt({ path }) {
    const pages = TOP_PAGES.map((name) => join(path, name)).filter(isFile);
    // A lone MEMORY.md or AGENT.md is common in folders that are no library.
    const signs = pages.length + Math.min(1, childrenOf(join(path, "notes"), /\.md$/).length);
    return signs > 1 ? [readLibrary(path, pages)] : [];
  },
};
