import { diffArrays } from "diff";
import { memoryTable } from "../../memory/memories/table.ts";
import { column, type Db } from "../../store/db/database.ts";
import { oneOf, sql } from "../../store/db/sql.ts";
import type { Scope } from "../../store/records/kind.ts";
import { REPLICA } from "../../store/records/visibility.ts";
import { blocksOf, citedIn } from "./rewrite.ts";

// A line that cites a memory was drawn from it. Where that memory may not leave, a page leaves without the line.

/** The memories that these texts cite and that teammates may not read. By default they get no conversations. */
export async function withheldIn(
  db: Db,
  texts: string[],
  share: Scope["share"] = { conversations: false },
): Promise<string[]> {
  const cited = [...new Set(texts.flatMap(citedIn))];
  if (cited.length === 0) return [];
  const ids = await column<string>(
    db,
    sql`select t.id from memories t where t.id ${oneOf(cited)}
      and (t.private = 1 or t.kind <> 'page' and not (${memoryTable.exported!({ viewer: REPLICA, share })}))`,
  );
  const held = ids.length > 0 ? await share.heldAmong?.(ids) : undefined;
  return ids.filter((id) => !held?.has(id));
}

/** A teammate's text of a page, with the lines of ours that they never saw put back in their places. */
export function withWithheld(theirs: string, ours: string, ids: string[]): string {
  const wanted = new Set(ids);
  const [seen, withheld] = [[] as string[], new Map<number, string>()];
  for (const block of blocksOf(ours)) {
    if (!citedIn(block).some((id) => wanted.has(id))) seen.push(block);
    else withheld.set(seen.length, (withheld.get(seen.length) ?? "") + block.replace(/\n?$/, "\n"));
  }
  if (withheld.size === 0) return theirs;
  const blocks: string[] = [];
  let at = 0;
  const putBack = (): void => {
    // After a last line that has no line end, it would become part of that line.
    const end = blocks.at(-1)?.endsWith("\n") === false ? blocks.length - 1 : blocks.length;
    if (withheld.has(at)) blocks.splice(end, 0, withheld.get(at)!);
    at += 1;
  };
  for (const { value, added, removed } of diffArrays(seen, blocksOf(theirs))) {
    for (const block of value) {
      if (!added) putBack();
      if (!removed) blocks.push(block);
    }
  }
  putBack();
  return blocks.join("");
}
