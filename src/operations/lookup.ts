import { HaimaError } from "../model/errors.ts";
import { docPath } from "../model/package.ts";
import type { Operation } from "./operation.ts";
import { search } from "./search.ts";
import { wakeUp } from "./vault/wake-up.ts";

/** People and hosts wait on these at a cold start, so they run without building every other operation's schemas. */
export const URGENT_OPERATIONS = { search, wake_up: wakeUp } as unknown as Record<string, Operation>;

export async function operationNamed(name: string): Promise<Operation> {
  const operations = Object.hasOwn(URGENT_OPERATIONS, name)
    ? URGENT_OPERATIONS
    : (await import("./index.ts")).OPERATIONS;
  if (Object.hasOwn(operations, name)) return (operations as Record<string, Operation>)[name]!;
  throw new HaimaError(
    "NOT_FOUND",
    `There is no operation "${name.slice(0, 100)}".`,
    `${docPath("reference")} lists them.`,
  );
}
