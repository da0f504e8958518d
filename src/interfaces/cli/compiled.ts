// Compiling the code is a third of a cold start, and Node 20 keeps no compiled code. So the commands are built as
// CommonJS chunks, whose bytecode V8 can hand over, and that is kept in the data folder.
import { hash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Script } from "node:vm";

type Program = typeof import("./start.ts");

/** A copy holds only the functions that have run. These commands are waited for, so each has copies of its own. */
const URGENT = ["search", "wake-up", "hook"];
/** Saving a copy again adds the functions that this run needed. */
const RENEWED_AFTER_MS = 3_600_000;
const DROPPED_AFTER_MS = 14 * 86_400_000;
const NAME_OF_A_COPY = /^[a-z-]+-[0-9a-f]{8}-[0-9a-f]{16}$/;
const DIGEST_BYTES = 20;

const digestOf = (data: Buffer): Buffer => hash("sha1", data, "buffer");
const ageOf = (path: string): number => Date.now() - statSync(path).mtimeMs;

/** V8 does not notice damaged bytecode, and would crash on it. */
function readCopy(path: string): { data: Buffer; isFresh: boolean } | undefined {
  try {
    const saved = readFileSync(path);
    const data = saved.subarray(DIGEST_BYTES);
    const isWhole = digestOf(data).equals(saved.subarray(0, DIGEST_BYTES));
    return isWhole ? { data, isFresh: ageOf(path) < RENEWED_AFTER_MS } : undefined;
  } catch {
    return undefined;
  }
}

/** It never makes the data folder, and where that takes no writes, each start compiles. */
function saveCopies(folder: string, scripts: Map<string, Script>): void {
  try {
    if (!existsSync(folder)) mkdirSync(folder, { mode: 0o700 });
    for (const [path, script] of scripts) {
      const data = script.createCachedData();
      writeFileSync(path, Buffer.concat([digestOf(data), data]), { mode: 0o600 });
    }
    for (const name of readdirSync(folder))
      if (NAME_OF_A_COPY.test(name) && ageOf(join(folder, name)) > DROPPED_AFTER_MS) rmSync(join(folder, name));
  } catch {}
}

export function loadProgram(args: string[], home: string): Program {
  const folder = join(home, "compiled");
  const purpose = URGENT.includes(args[0] ?? "") && !args.includes("--drain") ? args[0] : "other";
  // V8 refuses bytecode that was made under other flags.
  const engine = hash("sha1", [process.version, process.arch, process.execArgv, process.env.NODE_OPTIONS].join()).slice(
    0,
    8,
  );
  const chunks = join(import.meta.dirname, "program");
  const requirePackage = createRequire(import.meta.filename);
  const loaded = new Map<string, { exports: unknown }>();
  const unsaved = new Map<string, Script>();

  // Importing one of Node's own modules would also load the parts that it keeps back until first use.
  const importPackage = async (name: string): Promise<unknown> =>
    name.startsWith("node:") ? requirePackage(name) : import(name);

  function load(name: string): unknown {
    if (!name.startsWith("./")) return requirePackage(name);
    if (loaded.has(name)) return loaded.get(name)!.exports;
    const module = { exports: {} };
    loaded.set(name, module);
    const filename = join(chunks, name);
    const text = readFileSync(filename);
    // V8 would take the bytecode of any text of the same length.
    const path = join(folder, `${purpose}-${engine}-${hash("sha1", text).slice(0, 16)}`);
    const copy = readCopy(path);
    const source = `(function(exports,require,module,__filename,__dirname,importPackage){${text}\n})`;
    const script = new Script(source, { filename, cachedData: copy?.data });
    if (!copy?.isFresh || script.cachedDataRejected) unsaved.set(path, script);
    script.runInThisContext()(module.exports, load, module, filename, chunks, importPackage);
    return module.exports;
  }

  process.once("exit", () => unsaved.size > 0 && saveCopies(folder, unsaved));
  return load("./start.cjs") as Program;
}
