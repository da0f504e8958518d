import pRetry from "p-retry";

/** On Windows, a virus scanner or an editor holds a file for a moment, and a rename then fails. */
export function retryWhileHeld<Result>(action: () => Result | Promise<Result>): Promise<Result> {
  const shouldRetry = ({ error }: { error: NodeJS.ErrnoException }): boolean =>
    /^(EPERM|EBUSY)$/.test(error.code ?? "");
  return pRetry(action, { retries: 4, minTimeout: 50, factor: 1.6, shouldRetry });
}
