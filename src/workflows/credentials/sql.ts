import type { Db } from "../../store/db/database.ts";
import { allOf, type Sql, sql } from "../../store/db/sql.ts";
import type { Token } from "./token.ts";

type TokenRow = Omit<Token, "projects" | "tools" | "common"> & {
  projects: string | null;
  tools: string | null;
  common: number;
};

async function select(db: Db, condition: Sql, renewedAt: Sql = sql`renewed_at`): Promise<Token[]> {
  const rows = await db.all<TokenRow>(sql`select id, agent, access, projects, tools, label, created_at as "createdAt",
    expires_at as "expiresAt", revoked_at as "revokedAt", audience, ${renewedAt} as "renewedAt",
    end_user as "user", reads_common as common
    from tokens where ${condition} order by created_at, id`);
  return rows.map((row) => ({
    ...row,
    projects: JSON.parse(row.projects ?? "null"),
    tools: JSON.parse(row.tools ?? "null"),
    user: JSON.parse(row.user ?? "null"),
    common: row.common === 1,
  }));
}

export function listTokens(db: Db): Promise<Token[]> {
  return select(db, allOf());
}

/** For a secret from OAuth, `renewedAt` is when that very secret was issued. */
export async function findToken(db: Db, digest: string): Promise<Token | undefined> {
  const issued = sql`from token_secrets s where s.digest = ${digest} and s.purpose = 'access'`;
  const condition = sql`digest = ${digest} or id = (select s.token ${issued})`;
  return (await select(db, condition, sql`(select s.issued_at ${issued})`))[0];
}

/** A retried request keeps its one row, with the secret that the client was last sent. */
export function saveToken(db: Db, token: Token, digest: string, store: string | null): Promise<void> {
  const { id, agent, access, projects, tools, label, createdAt, expiresAt } = token;
  const lists = { projects: projects && JSON.stringify(projects), tools: tools && JSON.stringify(tools) };
  // As JSON, since an id may hold a character that PostgreSQL refuses.
  const binding = {
    end_user: token.user && JSON.stringify(token.user),
    end_user_store: store,
    reads_common: Number(token.common),
  };
  return db.insert(
    "tokens",
    [{ id, digest, agent, access, ...lists, ...binding, label, created_at: createdAt, expires_at: expiresAt }],
    sql`on conflict (id) do update set digest = excluded.digest`,
  );
}

export async function revokeToken(db: Db, id: string, time: number): Promise<void> {
  await db.run(sql`update tokens set revoked_at = ${time} where id = ${id} and revoked_at is null`);
}

export async function deleteExpiredTokens(db: Db, before: number): Promise<void> {
  await db.run(sql`delete from tokens where expires_at < ${before}`);
  await db.run(sql`delete from token_secrets where token not in (select id from tokens)`);
}

/** Deletes the tokens of erased end users, which hold their ids. */
export async function deleteTokensOfErased(db: Db): Promise<void> {
  await db.run(sql`delete from tokens where exists (select 1 from tombstones where digest = end_user_store)`);
}
