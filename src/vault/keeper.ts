import { hostname } from "node:os";
import type { Runtime } from "../runtime/context.ts";
import { stampOf } from "./files.ts";
import { pageStamps } from "./page-sql.ts";
import { findVault, leaseVault } from "./vault-sql.ts";
import type { Vault } from "./vaults.ts";

export const VAULT_LEASE_MS = 60_000;
const SAMPLE = 50;

export function keeperName(vault: Vault): string {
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
export async function keepsVault(runtime: Runtime, vault: Vault, willRestore = false): Promise<boolean> {
  if (runtime.db.engine === "sqlite") return true;
  const now = runtime.now();
  const { keeper = null, keptUntil = 0 } = (await findVault(runtime.db, vault.name)) ?? {};
  const isMine = keeper === keeperName(vault);
  if (isMine && keptUntil - now > VAULT_LEASE_MS / 2) return true;
  if (!isMine && (keptUntil > now || !(willRestore || (await hasFiles(runtime, vault))))) return false;
  return leaseVault(runtime.db, vault.name, keeperName(vault), now, now + VAULT_LEASE_MS);
}
