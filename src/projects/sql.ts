import type { Db } from "../db/database.ts";
import { sql } from "../db/sql.ts";
import { fold } from "../text/fold.ts";

export interface Project {
  name: string;
  folded: string;
  isolated: boolean;
  mergedInto: string | null;
}

export async function listProjects(db: Db): Promise<Project[]> {
  const rows = await db.all<Omit<Project, "isolated"> & { isolated: number }>(
    sql`select name, folded, isolated, merged_into as "mergedInto" from projects order by name`,
  );
  return rows.map((row) => ({ ...row, isolated: row.isolated === 1 }));
}

export function registerProjects(tx: Db, names: string[]): Promise<void> {
  const rows = [...new Set(names)].map((name) => ({ name, folded: fold(name) }));
  return tx.insert("projects", rows, sql`on conflict (name) do nothing`);
}

export async function patchProject(
  tx: Db,
  name: string,
  { isolated, mergedInto }: Pick<Project, "isolated" | "mergedInto">,
): Promise<void> {
  await registerProjects(tx, [name]);
  await tx.run(sql`update projects set isolated = ${isolated}, merged_into = ${mergedInto} where name = ${name}`);
}
