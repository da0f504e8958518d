import { HaimaError } from "../base/errors.ts";
import { docPath } from "../base/package.ts";
import type { Operation } from "../runtime/operation.ts";
import { search } from "../search/operation.ts";
import { wakeUp } from "../wake-up/operation.ts";

/** People and hosts wait on these at a cold start, so they run without building every other operation's schemas. */
export const URGENT_OPERATIONS = { search, wake_up: wakeUp } as unknown as Record<string, Operation>;

let operations: object | undefined;

export async function operationNamed(name: string): Promise<Operation> {
  if (Object.hasOwn(URGENT_OPERATIONS, name)) return URGENT_OPERATIONS[name]!;
  // Kept, since each `import()` resolves its path again.
  operations ??= (await import("./operations.ts")).OPERATIONS;
  if (Object.hasOwn(operations, name)) return (operations as Record<string, Operation>)[name]!;
  throw new HaimaError(
    "NOT_FOUND",
    `There is no operation "${name.slice(0, 100)}".`,
    `${docPath("reference")} lists them.`,
  );
}
