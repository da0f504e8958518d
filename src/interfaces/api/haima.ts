import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import type { CallOptions } from "./call-options.ts";
import type { Methods } from "./operation-types.ts";
import { METHODS } from "./tables/operations.ts";

/** A memory. Each operation is a method in camel case, which rejects with a `HaimaError`. */
export interface Haima extends Methods {
  /**
   * The memory of one end user, who sees nothing of any other. The id is exact, and any non-empty text.
   * The handle costs nothing, and closing it leaves the store open.
   *
   * @example
   * await memory.forUser("carol").search({ query: "allergies" });
   */
  forUser(id: string, options?: UserOptions): Haima;
  /** Saves what is pending, and lets go of the store. */
  close(): Promise<void>;
  /** The same as `close`, for `await using`. */
  [Symbol.asyncDispose](): Promise<void>;
}

/** What an end user may read beside their own memory. */
export interface UserOptions {
  /** Also read the common knowledge, which is what was stored outside any end user. Default: false. */
  common?: boolean;
}

/** The way to a store, in this process or on a server. */
export interface Link {
  /** Runs an operation. */
  call(operation: string, input: unknown, options?: CallOptions): Promise<unknown>;
  /** The same way, confined to one end user. */
  forUser(user: string, readsCommon: boolean): Link;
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

/** An id that is missing must never fall back on the whole store, nor one user's handle lead to another's. */
function requireUser(id: unknown, current: string | undefined): void {
  if (typeof id !== "string" || id === "" || /\p{Cs}/u.test(id))
    throw new HaimaError("INVALID_INPUT", "An end user's id is a non-empty text.", "Pass it as a string.");
  if (current !== undefined && current !== id)
    throw new HaimaError("FORBIDDEN", "This handle is another end user's.", "Call `forUser` on the memory itself.");
}

export function haimaOver(link: Link, user?: string): Haima {
  const forUser: Haima["forUser"] = (id, { common = false, ...rest } = {}) => {
    requireUser(id, user);
    refuseOptions(Object.keys(rest));
    return haimaOver(user === undefined ? link.forUser(id, common) : link, id);
  };
  const close = user === undefined ? link.close : async () => undefined;
  const methods = Object.entries(METHODS).map(([operation, method]) => [
    method,
    (input: unknown, options?: CallOptions) =>
      untilAborted(() => link.call(operation, input, options), options?.signal),
  ]);
  // Compilers fall back on this symbol where a runtime has none.
  const dispose = Symbol.asyncDispose ?? Symbol.for("Symbol.asyncDispose");
  return { ...Object.fromEntries(methods), forUser, close, [dispose]: close };
}
