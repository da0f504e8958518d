import { execFile } from "node:child_process";
import { statSync } from "node:fs";
import { join, posix } from "node:path";
import { promisify } from "node:util";
import { LRUCache } from "lru-cache";
import { groupBy } from "../../base/group-by.ts";
import { defineService, type Runtime } from "../../store/runtime/context.ts";
import type { Repository } from "../../store/runtime/place.ts";

const COMMITS = "--max-count=2000";
const PATIENCE_MS = 1_500;
/** A repository's own settings must not start a program. */
const PLAINLY = ["-c", "core.quotePath=false", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false"];

/** The files that a branch has or had. */
export interface Files {
  byName: Map<string, string[]>;
  /** Where each one that was renamed went next. */
  renamed: Map<string, string>;
}

async function git({ root }: Repository, ...args: string[]): Promise<string> {
  const options = { cwd: root, timeout: PATIENCE_MS, maxBuffer: 2 ** 26, windowsHide: true };
  // Without git, or with too long a history, what is unknown proves nothing.
  return (await promisify(execFile)("git", [...PLAINLY, ...args], options).catch(() => ({ stdout: "" }))).stdout;
}

const answers = defineService(() => new LRUCache<string, Promise<object>>({ max: 16 }));

/** Asks git once for each commit that is checked out. */
function once<Answer extends object>(
  runtime: Runtime,
  repository: Repository,
  name: string,
  ask: () => Promise<Answer>,
): Promise<Answer> {
  const stamps = ["HEAD", "logs/HEAD"].map((file) =>
    statSync(join(repository.gitFolder, file), { throwIfNoEntry: false }),
  );
  const key = [name, repository.root, ...stamps.map((stamp) => `${stamp?.mtimeMs} ${stamp?.size}`)].join("\n");
  if (!answers(runtime).has(key)) answers(runtime).set(key, ask());
  return answers(runtime).get(key) as Promise<Answer>;
}

export function filesOf(runtime: Runtime, repository: Repository): Promise<Files> {
  return once(runtime, repository, "files", async () => {
    const [present, log] = await Promise.all([
      git(repository, "ls-tree", "-r", "--name-only", "HEAD"),
      git(repository, "log", COMMITS, "--format=", "--name-status", "--find-renames", "--diff-filter=DR"),
    ]);
    const gone = (present ? log : "").split("\n").map((line) => line.split("\t").slice(1));
    const paths = new Set([...present.split("\n"), ...gone.flatMap(([path]) => path ?? [])]);
    const moves = gone.toReversed().flatMap(([from, to]) => (to ? [[from!, to] as const] : []));
    return { byName: groupBy([...paths], (path) => posix.basename(path)), renamed: new Map(moves) };
  });
}

/** The scripts that its packages have had at some time. */
export function pastScriptsOf(runtime: Runtime, repository: Repository): Promise<Set<string>> {
  return once(runtime, repository, "scripts", async () => {
    const whole = ["--format=", "--patch", "--unified=9999", "--no-ext-diff", "--no-textconv", "--no-color"];
    const log = await git(repository, "log", "--max-count=200", ...whole, "--", ":(glob)**/package.json");
    const blocks = log.match(/"scripts"\s*:\s*\{(?:\s|[-+,:]|"(?:[^"\\\n]|\\.)*")*/g) ?? [];
    return new Set(blocks.flatMap((block) => [...block.matchAll(/"([\w:.-]+)"\s*:\s*"/g)].map(([, name]) => name!)));
  });
}
