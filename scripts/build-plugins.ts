import { pathToFileURL } from "node:url";
import type { Rolldown } from "tsdown";
import { tsImport } from "tsx/esm/api";

const worked = new Map<string, Promise<object>>();

/** The modules of a `tables` folder export plain data that is slow to work out. The build puts in the result. */
export const tables: Rolldown.Plugin = {
  name: "tables",
  async load(id) {
    if (!/src[/\\].+[/\\]tables[/\\][\w-]+\.ts$/.test(id)) return undefined;
    const url = pathToFileURL(id).href;
    // Several builds ask for one table, which is worked out once.
    if (!worked.has(url)) worked.set(url, tsImport(url, url));
    const values = Object.entries(await worked.get(url)!);
    return values.map(([name, value]) => `export const ${name} = ${JSON.stringify(value)};`).join("\n");
  },
};

/** Code that `cli/compiled.ts` runs cannot use `import()`, and is handed a function for it. */
export const handedImports: Rolldown.Plugin = {
  name: "handed-imports",
  renderChunk: (code) => code.replace(/\bimport\((?="[^"]+"\))/g, "importPackage("),
};

function leadingSpreads(node: unknown, found: number[]): number[] {
  if (typeof node !== "object" || node === null) return found;
  const { type, properties = [] } = node as { type?: string; properties?: { type: string; start: number }[] };
  if (type === "ObjectExpression" && properties.length > 1 && properties[0]!.type === "SpreadElement")
    found.push(properties[0]!.start);
  for (const child of Object.values(node)) leadingSpreads(child, found);
  return found;
}

/**
 * Node 20 gives every object made as `{ ...a, b }` a shape of its own. That makes it twenty times as dear, and slows
 * each function that reads it. Spreading nothing first means the same, and takes another way through V8.
 */
export const sharedShapes: Rolldown.Plugin = {
  name: "shared-shapes",
  renderChunk(code) {
    const cuts = [0, ...leadingSpreads(this.parse(code), []).sort((a, b) => a - b)];
    return cuts.map((from, at) => code.slice(from, cuts[at + 1])).join("...null, ");
  },
};
