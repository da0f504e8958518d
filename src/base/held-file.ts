import { setTimeout as sleep } from "node:timers/promises";

const ATTEMPTS = 5;

/** On Windows, a virus scanner or an editor holds a file for a moment, and a rename then fails. */
export async function retryWhileHeld<Result>(action: () => Result | Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await action();
    } catch (error) {
      if (attempt === ATTEMPTS || !/^(EPERM|EBUSY)$/.test((error as NodeJS.ErrnoException).code ?? "")) throw error;
      await sleep(50 * attempt);
    }
  }
}
