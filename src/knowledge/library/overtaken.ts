import { existsSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { objectOf, tryJson } from "../../outside/sources/json.ts";
import type { Runtime } from "../../store/runtime/context.ts";
import type { Repository } from "../../store/runtime/place.ts";
import type { Files } from "./git-history.ts";

/** Something that a text names, which the repository once had and has no more. */
export interface Overtaken {
  name: string;
  kind: "file" | "script";
  /** Its path today, if it was renamed. */
  now?: string;
}

const FILE = /(?<![\w./:-])(?:\.\/)?(?:[\w.-]+\/)*(?:[\w-][\w.-]*\.[A-Za-z]\w{0,7}|(?<=\/)[\w-]+)(?![\w/-])/g;
const SCRIPT = /\b(?:(?:npm|pnpm|yarn|bun) run(?:-script)?|pnpm|yarn|npm(?= (?:test|start)\b)) (\w(?:[\w:.-]*\w)?)/g;
const MOST_NAMES = 40;
const LONGEST_CHAIN = 20;

function scriptsIn(root: string, manifest: string): string[] {
  const path = join(root, manifest);
  return existsSync(path) ? Object.keys(objectOf(objectOf(tryJson(readFileSync(path, "utf8"))).scripts)) : [];
}

function fateOf(root: string, name: string, { byName, renamed }: Files): Overtaken[] {
  const known = (byName.get(posix.basename(name)) ?? []).filter((path) => `/${path}`.endsWith(`/${name}`));
  if (known.length === 0 || known.some((path) => existsSync(join(root, path)))) return [];
  let now = known.length === 1 ? renamed.get(known[0]!) : undefined;
  for (let step = 0; now && !existsSync(join(root, now)); step++)
    now = step < LONGEST_CHAIN ? renamed.get(now) : undefined;
  return [{ name, kind: "file", ...(now && { now }) }];
}

/** Git is asked only when something that is named is not there. A name that it never knew proves nothing. */
export async function overtakenIn(runtime: Runtime, repository: Repository, text: string): Promise<Overtaken[]> {
  const { root } = repository;
  const distinct = (names: string[]): string[] => [...new Set(names)].slice(0, MOST_NAMES);
  const paths = (text.match(FILE) ?? []).map((name) => name.replace(/^\.\//, ""));
  const files = distinct(paths).filter((name) => !name.includes("..") && !existsSync(join(root, name)));
  const run = distinct([...text.matchAll(SCRIPT)].map(([, name]) => name!));
  const own = run.length > 0 ? scriptsIn(root, "package.json") : [];
  const scripts = run.filter((name) => !own.includes(name));
  if (files.length + scripts.length === 0) return [];
  const { filesOf, pastScriptsOf } = await import("./git-history.ts");
  const history = await filesOf(runtime, repository);
  const past = scripts.length > 0 ? await pastScriptsOf(runtime, repository) : new Set();
  const isKept = (name: string): boolean =>
    (history.byName.get("package.json") ?? []).some((manifest) => scriptsIn(root, manifest).includes(name));
  return [
    ...files.flatMap((name) => fateOf(root, name, history)),
    ...scripts.flatMap((name): Overtaken[] => (past.has(name) && !isKept(name) ? [{ name, kind: "script" }] : [])),
  ];
}

export function describeOvertaken(overtaken: Overtaken[]): string {
  const told = ({ name, kind, now }: Overtaken): string =>
    `${kind === "script" ? `the script ${name}` : name} has since been ${now ? `renamed to ${now}` : "removed"}`;
  return overtaken.slice(0, 3).map(told).join("; ");
}
