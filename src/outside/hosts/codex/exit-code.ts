import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { numberOf, objectOf, tryJson } from "../../sources/json.ts";

/** Room for the call's own line, beside its output, and for the lines of calls that ended with it. */
const SLACK_BYTES = 128 * 1024;

function tailOf(path: string, bytes: number): string {
  const file = openSync(path, "r");
  try {
    const { size } = fstatSync(file);
    const tail = Buffer.allocUnsafe(Math.min(size, bytes));
    return tail.toString("utf8", 0, readSync(file, tail, 0, tail.length, size - tail.length));
  } finally {
    closeSync(file);
  }
}

/** Codex tells a hook a command's output alone. Its rollout has the exit code, unless that is still to be written. */
export function exitCodeOf(rollout: string, call: string, output: string): number | undefined {
  try {
    const lines = tailOf(rollout, SLACK_BYTES + 4 * Buffer.byteLength(output)).split("\n");
    const { payload } = objectOf(
      tryJson(lines.findLast((line) => line.includes(call) && line.includes('"exit_code":')) ?? ""),
    );
    return numberOf(objectOf(objectOf(payload).item ?? payload).exit_code);
  } catch {
    return undefined;
  }
}
