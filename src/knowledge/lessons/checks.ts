import { fixes, type Purpose, partsOf, purposeOf, shown } from "./command.ts";
import { readFailure } from "./error.ts";
import type { Event } from "./remedy.ts";

/** One time that the code was built, tested or linted. */
export interface CheckRun {
  step: string;
  time: number;
  purpose: Purpose;
  command: string;
  /** False when the command itself was at fault. A test that ran and failed is not counted at all. */
  worked: boolean;
}

export function checkRunsIn(events: Event[]): CheckRun[] {
  return events.flatMap(({ id, time, step }) => {
    const failed = step?.outcome === "failed" ? readFailure(step.command, step.error ?? "") : undefined;
    const parts = step?.outcome === "worked" ? partsOf(step.command) : failed?.sort === "call" ? [failed.culprit] : [];
    const byPurpose = new Map(parts.filter((part) => !fixes(part)).map((part) => [purposeOf(part), part]));
    return [...byPurpose].flatMap(([purpose, part]) =>
      purpose ? { step: id, time, purpose, command: shown([part]), worked: !failed } : [],
    );
  });
}
