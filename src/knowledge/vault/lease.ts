import { hostname } from "node:os";
import type { Db } from "../../store/db/database.ts";
import type { Runtime } from "../../store/runtime/context.ts";
import { findJob, isLeased, LEASE_MS, takeLease } from "../../store/runtime/leases.ts";
import { stampOf } from "./files.ts";
import { pageStamps } from "./page-sql.ts";
import type { Vault } from "./vaults.ts";

const SAMPLE = 50;

export function holderName(vault: Vault): string {
  return `${hostname()}:${vault.root}`;
}

async function hasFiles({ db }: Runtime, vault: Vault): Promise<boolean> {
  const sample = (await pageStamps(db, { vault: vault.name })).slice(0, SAMPLE);
  return sample.filter(({ path }) => stampOf(vault, path)).length * 2 >= sample.length;
}

/**
 * Whether this machine's folder is the vault, taking or renewing its lease. Processes on one machine share the lease,
 * as the store's write lock puts their writes in order. A lapsed lease passes only to a machine that has the files.
 */
export async function holdsVault(runtime: Runtime, vault: Vault, willRestore = false): Promise<boolean> {
  if (runtime.db.engine === "sqlite") return true;
  const now = runtime.now();
  const lease = await findJob(runtime.db, `vault:${vault.name}`);
  const isMine = lease?.holder === holderName(vault);
  if (isMine && isLeased(lease, now + LEASE_MS / 2)) return true;
  if (!isMine && (isLeased(lease, now) || !(willRestore || (await hasFiles(runtime, vault))))) return false;
  return (await takeLease(runtime.db, `vault:${vault.name}`, holderName(vault), now, () => true)) !== undefined;
}

/** The machine and folder that last held the vault's lease. */
export async function holderOf(db: Db, name: string): Promise<string | null> {
  return (await findJob(db, `vault:${name}`))?.holder ?? null;
}
