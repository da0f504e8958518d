import { classOfCharacter } from "../characters.ts";

function buildRuns(): number[] {
  const runs: number[] = [];
  for (let code = 0; code < 0x10000; code++) {
    const kind = classOfCharacter(String.fromCharCode(code));
    if (kind !== runs.at(-1)) runs.push(code, kind);
  }
  return runs;
}

/** The basic plane as runs of one class: the code point where each starts, then its class. */
export const CLASS_RUNS: number[] = buildRuns();
