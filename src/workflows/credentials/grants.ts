import type { Db } from "../../store/db/database.ts";
import { type Sql, sql } from "../../store/db/sql.ts";

/** A secret that OAuth issued works this long, and its client then trades the refresh token for another. */
export const SECRET_MS = 3_600_000;
/** A token that is not refreshed for this long expires. */
const IDLE_MS = 90 * 86_400_000;

/** What ties a token to the client that a person made it for. Clients, codes and refresh tokens are kept as digests. */
export interface Consent {
  client: string;
  /** The only address at which its secrets work. */
  audience: string;
  redirect: string;
  challenge: string;
}

export interface Grant extends Consent {
  /** The token's. */
  id: string;
  expiresAt: number;
  revokedAt: number | null;
  renewedAt: number | null;
}

type Proof = "code" | "refresh" | "spent_refresh" | "digest";
const COLUMNS: Record<Proof, Sql> = {
  code: sql`code`,
  refresh: sql`refresh`,
  spent_refresh: sql`spent_refresh`,
  digest: sql`digest`,
};

export async function findGrant(db: Db, proof: Proof, digest: string): Promise<Grant | undefined> {
  const [grant] = await db.all<Grant>(sql`select id, client, audience, redirect, challenge, expires_at as "expiresAt",
    revoked_at as "revokedAt", renewed_at as "renewedAt" from tokens where ${COLUMNS[proof]} = ${digest} and client is not null`);
  return grant;
}

export async function saveConsent(db: Db, id: string, consent: Consent, code: string): Promise<void> {
  const { client, audience, redirect, challenge } = consent;
  await db.run(sql`update tokens set client = ${client}, audience = ${audience}, redirect = ${redirect},
    challenge = ${challenge}, code = ${code} where id = ${id}`);
}

/** False when another request was first. */
export async function spendCode(db: Db, id: string, now: number): Promise<boolean> {
  return (await db.run(sql`update tokens set renewed_at = ${now} where id = ${id} and renewed_at is null`)) > 0;
}

/** False when another request was first. */
export async function spendRefresh(db: Db, digest: string): Promise<boolean> {
  return (await db.run(sql`update tokens set spent_refresh = refresh, refresh = null where refresh = ${digest}`)) > 0;
}

export async function renew(db: Db, id: string, digest: string, refresh: string, now: number): Promise<void> {
  await db.run(sql`update tokens set digest = ${digest}, refresh = ${refresh}, renewed_at = ${now},
    expires_at = ${now + IDLE_MS} where id = ${id}`);
}
