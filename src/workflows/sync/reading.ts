import { execFile } from "node:child_process";
import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Listed } from "./files.ts";

const LARGEST_FILE = 2 ** 28;
const DEADLINE_MS = 20_000;
const COPY_OUT = "process.stdout.write(require('fs').readFileSync(process.argv[1]))";

/** How many more reads may run out of time in one sync. A cloud that is stuck then costs no more. */
export interface Patience {
  left: number;
}

export function newPatience(): Patience {
  return { left: 2 };
}

/** Reading a file that lives only in the cloud may block for ever, and only a process can be ended while it does. */
async function readInProcess(file: string, signal: AbortSignal): Promise<Buffer> {
  const env = { ...process.env, NODE_OPTIONS: "", ELECTRON_RUN_AS_NODE: "1" };
  const options = { encoding: "buffer", maxBuffer: LARGEST_FILE, killSignal: "SIGKILL", windowsHide: true } as const;
  return (await promisify(execFile)(process.execPath, ["-e", COPY_OUT, file], { ...options, env, signal })).stdout;
}

/** Undefined when it has just been moved, or the cloud has yet to fetch it. */
async function readInTime(file: string, patience: Patience): Promise<Buffer | undefined> {
  const stats = await stat(file).catch(() => undefined);
  if (!stats?.isFile() || stats.size > LARGEST_FILE || patience.left <= 0) return undefined;
  const isPlaceholder = stats.size > 0 && stats.blocks === 0;
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), DEADLINE_MS);
  const late = new Promise<undefined>((resolve) => deadline.signal.addEventListener("abort", () => resolve(undefined)));
  const reading = isPlaceholder ? readInProcess(file, deadline.signal) : readFile(file, { signal: deadline.signal });
  const bytes = await Promise.race([reading.catch(() => undefined), late]);
  clearTimeout(timer);
  if (deadline.signal.aborted) patience.left -= 1;
  return bytes;
}

/** The bytes of each copy that can be read now, one at a time and off the main thread. */
export async function* copiesOf(path: string, { names }: Listed, patience = newPatience()): AsyncIterable<Buffer> {
  // Older versions of macOS leave a small file of this name in the place of one that they evict.
  for (const name of names.filter((one) => !one.endsWith(".icloud"))) {
    const bytes = await readInTime(join(path, name), patience);
    if (bytes) yield bytes;
  }
}
