import pRetry from "p-retry";

/** Repeats `attempt`, at short and growing intervals, for as long as `isPassing` accepts its failures. */
export function retryUntil<Result>(
  deadline: number,
  attempt: () => Result | Promise<Result>,
  isPassing: (error: Error) => boolean,
  longestPause = 10,
): Promise<Result> {
  return pRetry(attempt, {
    retries: Infinity,
    minTimeout: 4,
    maxTimeout: longestPause,
    randomize: true,
    shouldRetry: ({ error }) => isPassing(error) && Date.now() <= deadline,
  });
}
