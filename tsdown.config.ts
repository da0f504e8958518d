import { defineConfig } from "tsdown";

export default defineConfig({
  entry: { cli: "src/cli.ts", index: "src/index.ts", "index-worker": "src/search/keywords/worker.ts" },
  platform: "node",
  target: "node20",
  fixedExtension: false,
  dts: false,
  logLevel: "warn",
  // What every command loads is bundled, since opening its many files would take longer than a search.
  // The folding tables and the stemmer are too, so that an index never depends on what npm resolved.
  deps: { alwaysBundle: [/^zod/, "commander", /^lru-cache/, /^opencc-js/, "porter2"], onlyBundle: false },
  copy: [{ from: "node_modules/pdfjs-dist/cmaps", to: "dist" }],
});
