import { cleanText } from "../../base/text/clean.ts";
import { growCopy } from "../../memory/memories/grow.ts";
import type { Memory } from "../../memory/memories/memory.ts";
import { LONGEST_UNCOPIED } from "../../memory/memories/passages.ts";
import { listMemories } from "../../memory/memories/sql.ts";
import type { Db } from "../../store/db/database.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { Saved } from "./copies.ts";
import { Raced } from "./copies.ts";
import { describePage } from "./describe.ts";
import { digestOf } from "./page.ts";
import type { PageEntry } from "./page-sql.ts";
import { indexPages, pageRows } from "./page-sql.ts";
import type { Hunks } from "./rewrite.ts";
import { hunksBetween } from "./rewrite.ts";
import type { Vault } from "./vaults.ts";

/** An addition to a page that is long enough to grow in place. A shorter one gets a new version, which costs little. */
export interface Addition {
  entry: PageEntry;
  copy: Memory;
  /** Where `text` goes in the page. Both are whole lines. */
  at: number;
  text: string;
  hunks: Hunks;
}

function lineStartOfDifference(before: string, after: string): number {
  if (after.startsWith(before)) return before.length;
  let at = 0;
  while (before[at] === after[at]) at++;
  return before.lastIndexOf("\n", at - 1) + 1;
}

/** Undefined unless the edit only inserts lines that change nothing of how the page is filed. */
export async function additionTo(
  context: Context,
  vault: Vault,
  path: string,
  before: string,
  after: string,
): Promise<Addition | undefined> {
  if (before.length <= LONGEST_UNCOPIED || after.length <= before.length) return undefined;
  const at = lineStartOfDifference(before, after);
  const text = after.slice(at, at + after.length - before.length);
  if (before[at - 1] !== "\n" || !text.endsWith("\n") || !after.endsWith(before.slice(at))) return undefined;
  const [row] = await pageRows(context.db, { vault: vault.name, paths: [path] });
  const [copy] = row ? await listMemories(context.db, EVERYTHING, { ids: [row.memory] }) : [];
  // They differ where the file has a secret, or was edited a moment ago.
  if (!row || copy?.text !== before || (await cleanText(text)).text !== text) return undefined;
  const { draft, type, links, citations } = await describePage(context, vault, path, `\n${text}`, async () => null);
  if (!draft.tags!.every((tag) => copy.tags.includes(tag)) || (type === "tide" && row.type !== "tide"))
    return undefined;
  const lines = before.slice(0, at).split("\n").length - 1;
  const hunks = hunksBetween("", text)!.map((hunk) => ({
    ...hunk,
    oldStart: hunk.oldStart + lines,
    newStart: hunk.newStart + lines,
  }));
  return { entry: { row: { ...row, digest: digestOf(after) }, names: [], links, citations }, copy, at, text, hunks };
}

/** As `saveCopies`, at the cost of what is added. */
export function saveAddition(
  context: Context,
  { entry, copy, at, text }: Addition,
  finish: (tx: Db, saved: Saved) => Promise<void>,
): Promise<void> {
  return growCopy(context, copy, at, text, async (tx) => {
    const [row] = await pageRows(tx, { pages: [entry.row.id] });
    if (row?.memory !== copy.id || row.stamp !== entry.row.stamp) throw new Raced();
    await indexPages(tx, [entry]);
    await finish(tx, { rows: [entry.row], logged: 0, wasPurged: false });
  });
}
