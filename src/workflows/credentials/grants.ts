import { type Db, first } from "../../store/db/database.ts";
import { sql } from "../../store/db/sql.ts";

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

/** Far more than the sessions of one application hold, and few enough that none can fill the store. */
const MOST_SECRETS = 2_000;

const GRANT = sql`t.id, t.client, t.audience, t.redirect, t.challenge, t.expires_at as "expiresAt",
  t.revoked_at as "revokedAt", t.renewed_at as "renewedAt"`;

export function findGrantByCode(db: Db, digest: string): Promise<Grant | undefined> {
  return first(db, sql`select ${GRANT} from tokens t where t.code = ${digest}`);
}

/** With what the secret is for and, for a refresh token, when it was first used. */
export function findGrantBySecret(
  db: Db,
  digest: string,
): Promise<(Grant & { purpose: "access" | "refresh"; spentAt: number | null }) | undefined> {
  return first(
    db,
    sql`select ${GRANT}, s.purpose, s.spent_at as "spentAt" from token_secrets s cross join tokens t
      where s.digest = ${digest} and t.id = s.token`,
  );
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

export async function spendRefresh(db: Db, digest: string, now: number): Promise<void> {
  await db.run(sql`update token_secrets set spent_at = ${now} where digest = ${digest} and spent_at is null`);
}

/** Adds a secret and a refresh token. Earlier secrets run out by themselves, as other sessions still use them. */
export function renew(db: Db, id: string, access: string, refresh: string, now: number): Promise<void> {
  return db.write(async (tx) => {
    const issued = { token: id, issued_at: now };
    await tx.insert("token_secrets", [
      { digest: access, purpose: "access", ...issued },
      { digest: refresh, purpose: "refresh", ...issued },
    ]);
    await tx.run(sql`update tokens set renewed_at = ${now}, expires_at = ${now + IDLE_MS} where id = ${id}`);
    await tx.run(sql`delete from token_secrets where token = ${id}
      and (issued_at < ${now - IDLE_MS} or purpose = 'access' and issued_at < ${now - SECRET_MS})`);
    await tx.run(sql`delete from token_secrets where token = ${id} and digest not in
      (select digest from token_secrets where token = ${id} order by spent_at is null desc, issued_at desc limit ${MOST_SECRETS})`);
  });
}
