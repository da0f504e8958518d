import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { listEndUsers, noteWrite } from "../../store/end-users/registry.ts";
import { inStoreNamed } from "../../store/end-users/stores.ts";
import type { Caller } from "../../store/runtime/caller.ts";
import type { Runtime } from "../../store/runtime/context.ts";

/** These act on the settings, the machine or all stores at once. Any other reaches only the store that it is handed. */
const NOT_FOR_END_USERS = [
  "init",
  "config",
  "settings_file",
  "check_store",
  "enable_embeddings",
  "attach_vault",
  "detach_vault",
  "backup",
  "backups",
  "restore",
  "sync",
  "replicas",
  "stop_sync",
  "create_token",
  "tokens",
  "revoke_token",
];

export function refuseEndUser(what: string): never {
  throw new HaimaError(
    "FORBIDDEN",
    say`${what} concerns the whole store, and is not for an end user.`,
    "Call it outside `forUser`, or with a token that is bound to no end user.",
  );
}

export function admitEndUser(operation: string, { user }: Caller): void {
  if (user !== undefined && NOT_FOR_END_USERS.includes(operation)) refuseEndUser(operation);
}

/** The caller, confined to an end user. One that is confined already can never become another, nor read more. */
export function confined(caller: Caller, user: string | undefined, readsCommon?: boolean): Caller {
  if (user === undefined || caller.user === user) return caller;
  if (caller.user === undefined && !caller.reachesNoEndUser) return { ...caller, user, readsCommon };
  throw new HaimaError(
    "FORBIDDEN",
    "This caller cannot act for that end user.",
    "Use a token from `haima token create` that is bound to them, or to nobody.",
  );
}

/** What upkeep that was asked of the whole store does in each end user's, and whether only in those that are due. */
const FOR_ALL: Record<string, [operation: string, who: "due" | "all"]> = {
  sleep: ["sleep", "due"],
  reindex: ["reindex", "all"],
  enable_embeddings: ["reindex", "all"],
};

export async function repeatForEndUsers(
  runtime: Runtime,
  { projects, access }: Caller,
  name: string,
  input: Record<string, unknown>,
  run: (store: Runtime, operation: string, input: Record<string, unknown>) => Promise<unknown>,
): Promise<void> {
  if (!Object.hasOwn(FOR_ALL, name) || projects || access !== "owner" || input.dry_run) return;
  const [operation, who] = FOR_ALL[name]!;
  const dueBy = who === "all" ? undefined : input.if_due ? runtime.now() : Number.MAX_SAFE_INTEGER;
  for (const user of await listEndUsers(runtime.db, dueBy)) {
    const result = await inStoreNamed(runtime, user.name, (store) =>
      run(store, operation, operation === name ? input : {}),
    );
    const now = Math.round(runtime.now());
    if ((result as { changed?: boolean } | undefined)?.changed) await noteWrite(runtime.db, user.name, now, now);
  }
}
