import { asHaimaError, HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { followVaults, prepareOcean } from "../../knowledge/vault/follow.ts";
import { followMerges } from "../../memory/projects/names.ts";
import { watchingDrift } from "../../recall/drift/drift.ts";
import { checkGeneration } from "../../store/db/read-cache.ts";
import { runAfterwards } from "../../store/runtime/afterwards.ts";
import { allows, type Caller } from "../../store/runtime/caller.ts";
import { createContext, type RequestOptions, type Runtime } from "../../store/runtime/context.ts";
import { followSettings } from "../../store/runtime/follow-settings.ts";
import type { Operation } from "../../store/runtime/operation.ts";
import { inputFor } from "../../store/runtime/operation.ts";
import { upkeepOf } from "../../store/runtime/upkeep.ts";
import { operationNamed } from "./lookup.ts";

/** These do a job's work on request, so they too run beside the other requests. */
const UPKEEP = ["sleep", "sync", "reindex", "embed", "enable_embeddings"];

/** Validates the input, and refuses a caller whose access is too low for it. */
export function admit(name: string, operation: Operation, caller: Caller, given: unknown): Record<string, unknown> {
  const demand = (needed: Caller["access"]): void => {
    if (allows(caller.access, needed)) return;
    const next =
      needed === "owner"
        ? say("A person can do it at the command line, or with an owner's token.")
        : say("Use a read-write token.");
    throw new HaimaError("FORBIDDEN", say`This use of ${name} needs ${needed} access.`, next);
  };
  demand(operation.access);
  // A person at a form has no use for the names of an operation's fields.
  const input = inputFor(operation, given, caller.isOnlooker ? "Change that, and try again." : undefined);
  demand(operation.accessFor?.(input) ?? operation.access);
  return input;
}

/** The one door to the store for every interface. It throws only `HaimaError`. */
export async function invoke(
  runtime: Runtime,
  caller: Caller,
  name: string,
  given: unknown,
  options?: RequestOptions,
): Promise<unknown> {
  try {
    const operation = await operationNamed(name);
    const input = admit(name, operation, caller, given);
    await followSettings(runtime);
    if (UPKEEP.includes(name) && upkeepOf(runtime).isOn) {
      const errand = { operation: name, caller, input: given, requestId: options?.requestId };
      return await upkeepOf(runtime).run(errand, options?.onProgress);
    }
    await (operation.access === "read" ? followVaults(runtime) : prepareOcean(runtime));
    await checkGeneration(runtime.db);
    const context = createContext(runtime, await followMerges(runtime.db, caller), name, options);
    const watch = {
      warns: operation.tool !== undefined,
      writes: (operation.accessFor?.(input) ?? operation.access) !== "read",
      shown: (!caller.isOnlooker && operation.shown) || (() => []),
    };
    const output = await watchingDrift(context, watch, () => operation.run(input, context) as Promise<object>);
    await runAfterwards(context);
    return output;
  } catch (error) {
    throw asHaimaError(error);
  }
}
