import { asHaimaError, HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { followVaults, prepareOcean } from "../../knowledge/vault/follow.ts";
import { followMerges } from "../../memory/projects/names.ts";
import { watchingDrift } from "../../recall/drift/drift.ts";
import { checkGeneration } from "../../store/db/read-cache.ts";
import { asEndUser } from "../../store/end-users/stores.ts";
import { runAfterwards } from "../../store/runtime/afterwards.ts";
import { allows, type Caller } from "../../store/runtime/caller.ts";
import { createContext, type RequestOptions, type Runtime } from "../../store/runtime/context.ts";
import { followSettings } from "../../store/runtime/follow-settings.ts";
import type { Operation } from "../../store/runtime/operation.ts";
import { inputFor } from "../../store/runtime/operation.ts";
import { upkeepOf } from "../../store/runtime/upkeep.ts";
import { admitEndUser, confined, repeatForEndUsers } from "./end-users.ts";
import { operationNamed } from "./lookup.ts";
import { boundToInput } from "./retries.ts";

type Input = Record<string, unknown>;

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
  admitEndUser(name, caller);
  demand(operation.access);
  // A person at a form has no use for the names of an operation's fields.
  const input = inputFor(operation, given, caller.isOnlooker ? "Change that, and try again." : undefined);
  demand(operation.accessFor?.(input) ?? operation.access);
  return input;
}

function writes(operation: Operation, input: Input): boolean {
  return (operation.accessFor?.(input) ?? operation.access) !== "read";
}

async function runIn(
  runtime: Runtime,
  caller: Caller,
  name: string,
  input: Input,
  options?: RequestOptions,
): Promise<unknown> {
  const operation = await operationNamed(name);
  await (operation.access === "read" ? followVaults(runtime) : prepareOcean(runtime));
  await checkGeneration(runtime.db);
  const request = writes(operation, input) ? boundToInput(name, input, options) : options;
  const context = createContext(runtime, await followMerges(runtime.db, caller), name, request);
  const watch = {
    warns: operation.tool !== undefined,
    writes: writes(operation, input),
    shown: (!caller.isOnlooker && operation.shown) || (() => []),
  };
  const output = await watchingDrift(context, watch, () => operation.run(input, context) as Promise<object>);
  await runAfterwards(context);
  return output;
}

async function runForEndUser(
  outer: Runtime,
  caller: Caller,
  name: string,
  input: Input,
  options?: RequestOptions,
): Promise<unknown> {
  const withCommon = caller.readsCommon ? (await import("./common-knowledge.ts")).WITH_COMMON[name] : undefined;
  // No agent has an empty name, so nothing private is seen. An onlooker leaves no count and no query behind.
  const guest: Caller = {
    agent: "",
    access: "read",
    connection: "common",
    isOnlooker: true,
    projects: caller.projects,
    roots: [],
    isGuest: true,
    place: { project: caller.place.commonProject ?? caller.place.project },
  };
  return asEndUser(outer, caller.user!, writes(await operationNamed(name), input), (store) => {
    const own = (given: Input): Promise<unknown> => runIn(store, caller, name, given, options);
    return withCommon ? withCommon(input, own, (given) => runIn(outer, guest, name, given), store) : own(input);
  });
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
    // The one place at which an end user's call leaves the outer store. Only an erasure stays in it.
    const asker = name === "erase_user" ? caller : confined(caller, operation.userIn?.(input));
    if (asker.user !== undefined && name !== "erase_user")
      return await runForEndUser(runtime, asker, name, input, options);
    const result = await runIn(runtime, asker, name, input, options);
    await repeatForEndUsers(runtime, asker, name, input, (store, other, own) => runIn(store, asker, other, own));
    return result;
  } catch (error) {
    throw asHaimaError(error);
  }
}
