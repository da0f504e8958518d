// A private file that was renamed, or whose folder was, is at a path that nobody has spoken for.
import { existsSync } from "node:fs";
import { say } from "../../base/locale/say.ts";
import { cleanText } from "../../base/text/clean.ts";
import { IS_MINED, isAtOrBelow, listPathRules, privacyOf } from "../../memory/memories/path-rules.ts";
import { column, type Db } from "../../store/db/database.ts";
import { allOf, oneOf, sql } from "../../store/db/sql.ts";
import type { Context } from "../../store/runtime/context.ts";
import { below, declare, isOwner, minedOn } from "./privacy.ts";
import type { UploadedFile } from "./upload.ts";

/** The text by which a file is known again: that of its document, or its longest message. */
function textOf({ records }: UploadedFile): string {
  const texts = records.flatMap((record) =>
    record.kind === "document" ? record.text : record.messages.map(({ text }) => text),
  );
  return texts.reduce((longest, text) => (text.length > longest.length ? text : longest), "");
}

/** Where the private folder that held the file is now, if that moved whole. Otherwise the file alone. */
async function placeOf(db: Db, agent: string, from: string, to: string): Promise<string> {
  const rule = (await listPathRules(db)).find((one) => one.agent === agent && isAtOrBelow(from, one.path));
  const inside = rule ? from.slice(rule.path.length) : "";
  if (!rule || !inside || existsSync(rule.path) || !to.endsWith(inside)) return to;
  const folder = to.slice(0, -inside.length);
  if (!folder || isAtOrBelow(rule.path, folder)) return to;
  const shared = allOf(below(folder), IS_MINED, sql`m.private = 0`);
  return (await column(db, sql`select m.id from memories m where ${shared} limit 1`)).length > 0 ? to : folder;
}

/** Makes private each of these files that holds the text of a private one which is gone. Returns a sentence for each. */
export async function followMoves(context: Context, files: UploadedFile[], machine: string): Promise<string[]> {
  const { db, caller } = context;
  const mined = allOf(
    sql`m.private = 1 and m.source is not null and m.kind <> 'page'`,
    IS_MINED,
    minedOn(machine, isOwner(caller)),
  );
  const sources = await column<string>(db, sql`select distinct m.source from memories m where ${mined}`);
  const gone = sources.filter((path) => !existsSync(path));
  const said: string[] = [];
  for (const file of gone.length > 0 ? files : []) {
    const { path } = file;
    if ((await privacyOf(db, [path], { agent: caller.agent, machine })).has(path)) continue;
    const { text } = await cleanText(textOf(file));
    const [old] = await db.all<{ source: string; agent: string }>(
      sql`select m.source, m.agent from memories m
        where ${mined} and m.source ${oneOf(gone)} and m.source <> ${path} and m.text = ${text} limit 1`,
    );
    if (!old) continue;
    const place = await placeOf(db, old.agent, old.source, path);
    await declare({ ...context, caller: { ...caller, agent: old.agent } }, [place], false, machine);
    if (isOwner(caller) || old.agent === caller.agent)
      said.push(say`${place} was private under another name, and stays so. To share it: haima mine ${place} --shared`);
  }
  return said;
}
