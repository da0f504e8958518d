import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url));

const scratchFolders: string[] = [];
process.once("exit", () => {
  for (const folder of scratchFolders) rmSync(folder, { recursive: true, force: true });
});

/** Removed when the process exits. */
export function scratchFolder(): string {
  scratchFolders.push(mkdtempSync(join(tmpdir(), "haima-bench-")));
  return scratchFolders.at(-1)!;
}

export function rounded(value: number, digits = 2): number {
  return Number(value.toFixed(digits));
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length * share)]!;
}

export async function millisecondsOf(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

export interface Latency {
  p50_ms: number;
  p95_ms: number;
}

export async function timesOf<Input>(inputs: Input[], work: (input: Input) => unknown): Promise<number[]> {
  const times: number[] = [];
  for (const input of inputs) times.push(await millisecondsOf(() => work(input)));
  return times;
}

export async function latencyOf<Input>(inputs: Input[], work: (input: Input) => unknown): Promise<Latency> {
  const times = await timesOf(inputs, work);
  return { p50_ms: rounded(percentile(times, 0.5)), p95_ms: rounded(percentile(times, 0.95)) };
}

/** Each figure's median over the rounds. */
export function mediansOf(rounds: Record<string, number>[]): Record<string, number> {
  const valuesOf = (name: string): number[] => rounds.map((figures) => figures[name]!);
  return Object.fromEntries(Object.keys(rounds[0]!).map((name) => [name, rounded(percentile(valuesOf(name), 0.5))]));
}

/** The same numbers from 0 to 1 for the same seed. */
export function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const again = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((again ^ (again >>> 15)) >>> 0) / 2 ** 32;
  };
}

export function report(row: object): void {
  console.log(JSON.stringify(row));
}
