import type { LimitFunction } from "p-limit";
import { gathering } from "../../base/gather.ts";
import type { Db } from "./database.ts";
import { sql } from "./sql.ts";

type Work = (tx: Db) => Promise<unknown>;

async function underSavepoint(tx: Db, work: Work): Promise<PromiseSettledResult<unknown>> {
  await tx.run(sql`savepoint writer`);
  try {
    const value = await work(tx);
    await tx.run(sql`release savepoint writer`);
    return { status: "fulfilled", value };
  } catch (reason) {
    await tx.run(sql`rollback to savepoint writer`).catch(() => Promise.reject(reason));
    return { status: "rejected", reason };
  }
}

/** Writers that wait together share one lock and one wait for the disk. One that fails takes no other with it. */
export function groupCommit(
  inTurn: LimitFunction,
  transaction: <Result>(work: (tx: Db) => Promise<Result>) => Promise<Result>,
): Db["write"] {
  const commit = (works: Work[]): Promise<PromiseSettledResult<unknown>[]> =>
    transaction(async (tx) => {
      if (works.length === 1) return [{ status: "fulfilled", value: await works[0]!(tx) }];
      const results: PromiseSettledResult<unknown>[] = [];
      for (const work of works) results.push(await underSavepoint(tx, work));
      return results;
    });
  return gathering(commit, inTurn) as Db["write"];
}
