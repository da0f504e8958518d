import { existsSync } from "node:fs";
import pLimit from "p-limit";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { cleanValue } from "../../base/text/clean.ts";
import { isPlainUtf8 } from "../../outside/sources/decode.ts";
import type { Db } from "../../store/db/database.ts";
import type { Change } from "../../store/records/log.ts";
import { listChanges, logChanges } from "../../store/records/log.ts";
import { type Context, defineService } from "../../store/runtime/context.ts";
import { additionTo, saveAddition } from "./append.ts";
import type { Saved } from "./copies.ts";
import { Raced, saveCopies } from "./copies.ts";
import { LARGEST_PAGE, readPageFile, requireWritable, stampOf, writePageFile } from "./files.ts";
import { refreshIndexPage } from "./index-page.ts";
import { holdsVault } from "./lease.ts";
import { digestOf, OCEAN, type PagePlace, pageName } from "./page.ts";
import { pageRows, stampPage } from "./page-sql.ts";
import { type Hunks, hunksBetween, type Rewrite, rewritten } from "./rewrite.ts";
import { enqueue } from "./vault-sql.ts";
import { fileOf, obsidianUrl, requireVault, type Vault } from "./vaults.ts";

export interface PageEdit extends PagePlace {
  rewrite: Rewrite;
  /** What the page begins with if it is new. Without this, it has to exist. */
  start?: string;
  /** Moves the page here from this path. */
  from?: string;
  /** The edit is refused unless the file's text has this digest. */
  expects?: string;
  /** For a purge: nothing is logged, and the page leaves its history behind under a new id. */
  erases?: boolean;
  /** It is its batch's only edit, so a request that is sent again does not make it twice. */
  isOnly?: boolean;
  /** For an edit that comes from another store. */
  merged?: Change["merged"];
  createdAt?: number;
  /** For a page that comes back under the id that it had. */
  id?: string;
}

export const OUTCOMES = ["created", "changed", "moved", "deleted", "unchanged", "queued"] as const;

export interface EditedPage {
  name: string;
  /** Its indexed copy. Null when it is deleted, or waits in the queue. */
  id: string | null;
  source: string;
  url: string;
  outcome: (typeof OUTCOMES)[number];
}

/** What the change log holds of an edit. */
export type LoggedEdit = PagePlace & { from?: string; hunks?: Hunks; blank?: string; copies: number };

type Alongside = (tx: Db) => Promise<void>;

/** Edits work on plain line feeds. `restore` gives the file back its own line ends and byte order mark. */
function decodePage(path: string, bytes: Buffer | undefined): { text: string | null; restore(text: string): string } {
  if (bytes && !isPlainUtf8(bytes))
    throw new HaimaError("FILE_UNREADABLE", say`${path} is not UTF-8, so it is left as it is.`, "Save it as UTF-8.");
  const raw = bytes?.toString();
  const mark = raw?.startsWith("\uFEFF") ? "\uFEFF" : "";
  const lineEnd = raw?.includes("\r\n") && !/(?<!\r)\n/.test(raw) ? "\r\n" : "\n";
  return {
    text: raw?.slice(mark.length).replaceAll(lineEnd, "\n") ?? null,
    restore: (text) => mark + text.replaceAll("\n", lineEnd),
  };
}

async function attempt(
  context: Context,
  vault: Vault,
  edit: PageEdit,
  alongside?: Alongside,
): Promise<Pick<EditedPage, "id" | "outcome">> {
  const { path, from, start, erases } = edit;
  const read = (): Buffer | undefined => readPageFile(vault, from ?? path)?.bytes;
  const bytes = read();
  const { text: before, restore } =
    erases && edit.rewrite.how === "delete" ? decodePage(path, Buffer.alloc(0)) : decodePage(path, bytes);
  if (edit.expects !== undefined && edit.expects !== digestOf(before ?? ""))
    throw new HaimaError("CONFLICT", say`${from ?? path} has changed since it was read.`, "Read it again.");
  const made = edit.isOnly ? await listChanges(context.db, { batch: context.batch.id, kind: "page" }, "oldest", 1) : [];
  const after = made.length > 0 ? before : rewritten(before, edit.rewrite, start);
  const contents = after === null ? null : restore(after);
  if (contents && Buffer.byteLength(contents) > LARGEST_PAGE)
    throw new HaimaError("TOO_LARGE", say`A page may hold ${LARGEST_PAGE / 2 ** 20} MiB.`, "Start another page.");
  const outcome = from
    ? "moved"
    : before === after
      ? "unchanged"
      : before === null
        ? "created"
        : after === null
          ? "deleted"
          : "changed";
  const isAppend = edit.rewrite.how === "append" || edit.rewrite.how === "entry";
  const addition = isAppend && before && after ? await additionTo(context, vault, path, before, after) : undefined;
  const hunks = erases
    ? undefined
    : (addition?.hunks ?? hunksBetween(await cleanValue(before ?? start ?? ""), await cleanValue(after ?? "")));
  const text = contents?.replace(/^\uFEFF/, "") ?? null;
  const version = {
    path,
    from,
    text,
    stamp: "",
    time: context.now(),
    createdAt: edit.createdAt,
    id: erases ? context.newId("p") : edit.id,
  };
  let id: string | null = null;
  const finish = async (tx: Db, { rows: [row], logged, wasPurged }: Saved): Promise<void> => {
    const now = read();
    if (now && bytes ? !now.equals(bytes) : now !== bytes) throw new Raced();
    if (wasPurged)
      throw new HaimaError("CONFLICT", "This very page was purged, so it is not written again.", "Leave it out.");
    if (from && stampOf(vault, path)) throw new HaimaError("CONFLICT", say`${path} exists.`, "Choose another name.");
    if (row && !erases && outcome !== "unchanged") {
      const blank = before === null ? digestOf(start ?? "") : undefined;
      const logs: LoggedEdit = { vault: vault.name, path, from, hunks, blank, copies: logged };
      const change: Change = { kind: "page", target: row.id, action: outcome, after: { ...logs }, merged: edit.merged };
      await logChanges(tx, context.batch, [change], ["hunks"]);
    }
    await alongside?.(tx);
    // The file is written last, as it alone cannot be rolled back. If the commit then fails, the next look indexes it.
    if (outcome !== "unchanged") await writePageFile(vault, path, contents);
    if (from) await writePageFile(vault, from, null);
    if (row && contents !== null) {
      await stampPage(tx, row, stampOf(vault, path) ?? "");
      id = row.memory;
    }
  };
  await (addition ? saveAddition(context, addition, finish) : saveCopies(context, vault, [version], finish));
  return { id, outcome };
}

/** Within a process, edits wait their turn instead of racing each other. */
const turns = defineService(() => pLimit(1));

/** Edits the file on this machine. When another process wrote first, the edit is made again on what it left. */
export function applyEdit(
  context: Context,
  vault: Vault,
  edit: PageEdit,
  alongside?: Alongside,
): Promise<Pick<EditedPage, "id" | "outcome">> {
  return turns(context)(async () => {
    for (const path of [edit.path, edit.from ?? edit.path]) requireWritable(vault, path);
    const isUnmounted =
      !existsSync(vault.root) &&
      (vault.name !== OCEAN || (await pageRows(context.db, { vault: OCEAN })).some((row) => row.stamp));
    if (isUnmounted) {
      const next = say("Mount it, or write its pages out again with `haima vault sync --restore`.");
      throw new HaimaError("STORE_UNAVAILABLE", say`The vault's folder ${vault.root} is missing.`, next);
    }
    for (;;) {
      try {
        const edited = await attempt(context, vault, edit, alongside);
        if (vault.name === OCEAN && !["changed", "unchanged"].includes(edited.outcome))
          await refreshIndexPage(context, vault);
        return edited;
      } catch (error) {
        if (!(error instanceof Raced)) throw error;
      }
    }
  });
}

/**
 * The one gate for writing pages: the file, its indexed copy and the change log commit together. Where another server
 * keeps the vault, the edit is queued for it. The caller has checked who may write, and has redacted the text.
 */
export async function editPage(context: Context, edit: PageEdit): Promise<EditedPage> {
  const vault = requireVault(context.config, edit.vault);
  const place = { name: pageName(edit), source: fileOf(vault, edit.path), url: obsidianUrl(vault, edit.path) };
  if (await holdsVault(context, vault)) return { ...place, ...(await applyEdit(context, vault, edit)) };
  requireWritable(vault, edit.path);
  await enqueue(context.db, vault.name, context.batch, edit);
  return { ...place, id: null, outcome: "queued" };
}
