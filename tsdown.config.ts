import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { defineConfig, type UserConfig } from "tsdown";
import { tsImport } from "tsx/esm/api";
import { handedImports, sharedShapes, tables } from "./scripts/build-plugins.ts";

/** One chunk for all that each of these imports and no earlier one does: Node pays for every file that it opens. */
const CHUNKS = {
  hook: ["interfaces/hooks/hook.ts"],
  text: ["memory/keyword-index/analyse.ts"],
  core: ["interfaces/client/connect.ts", "store/settings/load.ts", "store/db/sqlite/engine.ts"],
  search: ["recall/search/operation.ts"],
  "wake-up": [
    "recall/wake-up/operation.ts",
    "recall/wake-up/layers.ts",
    "recall/wake-up/left-off.ts",
    "recall/wake-up/lessons.ts",
  ],
  command: ["interfaces/cli/main.ts"],
};

// What every command loads is bundled, since opening its many files would take longer than a search.
// The folding tables and the stemmer are too, so that an index never depends on what npm resolved.
const BUNDLED = [
  "zod",
  // With its own copy of zod, it was a third of what an idle `haima mcp` holds.
  "@modelcontextprotocol/server",
  "@modelcontextprotocol/core",
  "commander",
  "yaml",
  // Before 22.12, Node 22 could not `require` these three.
  "pbf",
  "html-encoding-sniffer",
  "@exodus/bytes",
  "entities",
  "ignore",
  "lru-cache",
  "opencc-js",
  "porter2",
  "p-limit",
  "p-retry",
  "yocto-queue",
  "is-network-error",
];

function licencesOf(name: string): string[] {
  const files = readdirSync(`node_modules/${name}`).filter((file) =>
    /^(?:licen[cs]e|third_party)\w*(?:\.md|\.txt)?$/i.test(file),
  );
  return files
    .filter((file) => statSync(`node_modules/${name}/${file}`).isFile())
    .map((file) => `# ${name}\n\n${readFileSync(`node_modules/${name}/${file}`, "utf8")}`);
}

type Graph = { getModuleInfo(id: string): { importedIds: string[] } | null };
const chunkNames = new Map<string, string>();

function chunkOf(id: string, graph: Graph): string | undefined {
  const claim = (module: string, name: string): void => {
    const known = chunkNames.get(module);
    // What two of the later ones share goes where both find it, so that neither loads the other.
    const isShared = known !== name && (known === "search" || known === "wake-up");
    if (known && !isShared) return;
    chunkNames.set(module, isShared ? "core" : name);
    for (const imported of graph.getModuleInfo(module)?.importedIds ?? []) claim(imported, name);
  };
  if (chunkNames.size === 0)
    for (const [name, roots] of Object.entries(CHUNKS)) for (const root of roots) claim(resolve("src", root), name);
  return chunkNames.get(id);
}

// A group also takes its members' imports, unless a group of higher priority has them.
const groups = Object.keys(CHUNKS).map((name, index) => ({
  name: (id: string, graph: Graph) => (chunkOf(id, graph) === name ? name : undefined),
  priority: 10 - index,
}));

/** Hosts' settings name `dist/cli.js`. As CommonJS it starts without Node's loader of modules, a twentieth of a search. */
const SCOPE = '{ "type": "commonjs" }\n';

const common: UserConfig = {
  platform: "node",
  target: "node20",
  dts: false,
  logLevel: "warn",
  deps: { alwaysBundle: BUNDLED.map((name) => new RegExp(`^${name}(?:/|$)`)), onlyBundle: false },
  // Comments and white space are a tenth of a cold start. Names stay, for stack traces.
  minify: { compress: false, mangle: false },
  // Its build for Node loads a module for tracing, which nothing here listens to.
  alias: { "lru-cache": resolve("node_modules/lru-cache/dist/esm/browser/index.js") },
  checks: { ineffectiveDynamicImport: false, pluginTimings: false },
};

export default defineConfig([
  {
    ...common,
    entry: { index: "src/index.ts", "index-worker": "src/memory/keyword-index/worker.ts" },
    outDir: "dist/api",
    plugins: [tables, sharedShapes],
    outputOptions: { codeSplitting: { groups } },
    async onSuccess() {
      (await tsImport("./scripts/dictionary.ts", import.meta.url)).writeDictionary("dist");
      writeFileSync("dist/bundled-licences.txt", BUNDLED.flatMap(licencesOf).join("\n"));
      writeFileSync("dist/package.json", SCOPE);
    },
    copy: [{ from: "node_modules/pdfjs-dist/cmaps", to: "dist" }],
  },
  // Built apart, so that a bundler for a browser or an edge worker meets nothing of Node's.
  {
    ...common,
    entry: { client: "src/client.ts", "ai-sdk": "src/ai-sdk.ts" },
    platform: "neutral",
    outDir: "dist/portable",
    outExtensions: () => ({ js: ".mjs" }),
    plugins: [tables],
  },
  { ...common, entry: { cli: "src/cli.ts" }, format: "cjs", outExtensions: () => ({ js: ".js" }) },
  {
    ...common,
    entry: { start: "src/interfaces/cli/start.ts" },
    format: "cjs",
    outDir: "dist/program",
    plugins: [tables, sharedShapes, handedImports],
    outputOptions: { codeSplitting: { groups } },
  },
]);
