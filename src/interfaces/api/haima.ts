import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import type { CallOptions } from "./call-options.ts";
import type { Methods } from "./operation-types.ts";
import { METHODS } from "./tables/operations.ts";

/** A memory. Each operation is a method in camel case, which rejects with a `HaimaError`. */
export interface Haima extends Methods {
  /** Saves what is pending, and lets go of the store. */
  close(): Promise<void>;
  /** The same as `close`, for `await using`. */
  [Symbol.asyncDispose](): Promise<void>;
}

/** The way to a store, in this process or on a server. */
export interface Link {
  /** Runs an operation. */
  call(operation: string, input: unknown, options?: CallOptions): Promise<unknown>;
  /** Lets go of the store. */
  close(): Promise<void>;
}

/** An option that is silently ignored, such as `userId`, would leave its users unseparated. */
export function refuseOptions(unknown: string[]): void {
  if (unknown.length === 0) return;
  const next = "Leave it out. For one end user's memory, call `memory.forUser(id)`.";
  throw new HaimaError("INVALID_INPUT", say`There is no option ${unknown.join(", ")}.`, next);
}

async function untilAborted(start: () => Promise<unknown>, signal?: AbortSignal): Promise<unknown> {
  if (!signal) return start();
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    signal.addEventListener("abort", abort);
    start()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", abort));
  });
}

export function haimaOver(link: Link): Haima {
  const methods = Object.entries(METHODS).map(([operation, method]) => [
    method,
    (input: unknown, options?: CallOptions) =>
      untilAborted(() => link.call(operation, input, options), options?.signal),
  ]);
  // Compilers fall back on this symbol where a runtime has none.
  const dispose = Symbol.asyncDispose ?? Symbol.for("Symbol.asyncDispose");
  return { ...Object.fromEntries(methods), close: link.close, [dispose]: link.close };
}
