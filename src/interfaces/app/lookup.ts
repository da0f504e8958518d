import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { docPath } from "../../base/package.ts";
import type { Operation } from "../../store/runtime/operation.ts";

/** People and hosts wait on these at a cold start, so they run without building every other operation's schemas. */
export const URGENT_OPERATIONS: Record<string, () => Promise<unknown>> = {
  search: async () => (await import("../../recall/search/operation.ts")).search,
  recall: async () => (await import("../../recall/unasked/operations.ts")).recall,
  wake_up: async () => (await import("../../recall/wake-up/operation.ts")).wakeUp,
};

/** Kept, since each `import()` resolves its path again. */
const loaded = new Map<string, Operation>();

async function load(name: string): Promise<unknown> {
  if (Object.hasOwn(URGENT_OPERATIONS, name)) return URGENT_OPERATIONS[name]!();
  const { OPERATIONS } = await import("./operations.ts");
  if (Object.hasOwn(OPERATIONS, name)) return OPERATIONS[name as keyof typeof OPERATIONS];
  throw new HaimaError(
    "NOT_FOUND",
    say`There is no operation "${name.slice(0, 100)}".`,
    say`${docPath("reference")} lists them.`,
  );
}

export async function operationNamed(name: string): Promise<Operation> {
  if (!loaded.has(name)) loaded.set(name, (await load(name)) as Operation);
  return loaded.get(name)!;
}
