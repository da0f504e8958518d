import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { randomId } from "../../base/ids.ts";
import type { Runtime } from "../../store/runtime/context.ts";
import { createHome } from "../../store/settings/load.ts";
import type { Config } from "../../store/settings/settings.ts";

/** The machine that a SQLite store lies on. It needs no id, and stays the same when the store is restored on another. */
export const STORES_OWN = "own";

/** A host's name may change with the network, and two machines may share one, so the id is random. */
export function machineOf({ home }: Config): string {
  const path = join(home, "machine-id");
  if (!existsSync(path)) {
    createHome(home);
    writeFileSync(path, `${randomId("")}\n`, { flag: "a" });
  }
  // Of two processes that wrote at once, the first counts.
  return readFileSync(path, "utf8").split("\n", 1)[0]!;
}

/** What this store calls the machine that a miner names. Without a name, it is the one that this process runs on. */
export function machineIn({ db, config }: Runtime, named?: string): string {
  if (db.engine !== "sqlite") return named ?? machineOf(config);
  return named === undefined || named === machineOf(config) ? STORES_OWN : named;
}
