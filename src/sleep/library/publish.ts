import { existsSync } from "node:fs";
import { cleanText, writeMemories } from "../../ingest/write.ts";
import { derivedId } from "../../model/ids.ts";
import { type Entry, IN_NOTES } from "../../model/library.ts";
import type { Context } from "../../runtime/context.ts";
import { decode } from "../../sources/decode.ts";
import type { Db } from "../../store/database.ts";
import { listEntries } from "../../store/library.ts";
import { listHeads } from "../../store/memories.ts";
import { readPageFile, writePageFile } from "../../vault/files.ts";
import { prepareOcean } from "../../vault/follow.ts";
import { keepsVault } from "../../vault/keeper.ts";
import { projectFolder } from "../../vault/names.ts";
import { oceanOf, type Vault } from "../../vault/vaults.ts";
import { admit } from "./admit.ts";
import { changeEntry, citationOf } from "./entries.ts";
import { groupBy, type LibraryPage, pagesOf } from "./format.ts";
import { isCited, linesOf, readLine } from "./lines.ts";

const FOLDER = "Library";
const MANIFEST = ".published.json";

/** What was last written to a page: the entry behind each line, by the line's hash. It tells a person's edits from ours. */
interface Published {
  project: string | null;
  lines: Record<string, string>;
  /** While a page is being replaced: lines that it may hold or lack. */
  unsure: string[];
}

type Manifest = Record<string, Published>;

const hashOf = (line: string): string => derivedId("", line);

function read(vault: Vault, path: string): string | undefined {
  const file = readPageFile(vault, `${FOLDER}/${path}`);
  return file && decode(file.bytes);
}

function manifestOf(vault: Vault): Manifest {
  try {
    return JSON.parse(read(vault, MANIFEST) ?? "{}");
  } catch {
    // Without it every cited line counts as ours, and no deletion is seen: nothing is lost.
    return {};
  }
}

function pagesFor(entries: Entry[], timeZone: string): Map<string, LibraryPage & { project: string | null }> {
  const scopes = groupBy(entries, ({ project }) => project);
  if (entries.length > 0 && !scopes.has(null)) scopes.set(null, []);
  return new Map(
    [...scopes].flatMap(([project, own]) =>
      pagesOf(own, timeZone)
        .filter((page) => project === null || page.lines.size > 0)
        .map(
          (page) =>
            [project ? `projects/${projectFolder(project)}/${page.path}` : page.path, { ...page, project }] as const,
        ),
    ),
  );
}

/** A line that a person deleted removes its entry. One that they wrote is kept as a note, and enters through the gate. */
async function adopt(context: Context, path: string, text: string, known: Published, purged: string[]): Promise<void> {
  const lines = linesOf(text);
  const present = new Set(lines.map(hashOf));
  const deleted = Object.keys(known.lines).filter((hash) => !present.has(hash));
  if (deleted.length > 0) {
    await context.db.write(async (tx) => {
      const ids = deleted.map((hash) => known.lines[hash]!);
      for (const entry of await listEntries(tx, null, { ids, states: IN_NOTES }))
        await changeEntry(context, tx, entry, "remove", { state: "removed", touched: context.now() });
    });
  }
  const isOurs = (line: string): boolean =>
    hashOf(line) in known.lines || known.unsure.includes(hashOf(line)) || (deleted.length === 0 && isCited(line));
  for (const line of lines.filter((one) => !isOurs(one) && !purged.some((id) => one.includes(id)))) {
    const { project } = known;
    const wording = readLine(path, (await cleanText(line)).text);
    if (!wording.text) continue;
    const key = `library ${project} ${deleted.join()}`;
    const note = {
      kind: "note" as const,
      text: wording.text,
      project,
      agent: "user",
      source: `${FOLDER}/${path}`,
      key,
    };
    await writeMemories(context, [note], {
      async alongside(tx, [written]) {
        const sources = (await listHeads(tx, null, { ids: [written!.id] })).map(citationOf);
        await admit(context, tx, { ...wording, project, origin: "person", sources });
      },
    });
  }
}

/** The vault, unless it is unmounted or another server keeps it. */
async function writableOcean(context: Context): Promise<Vault | undefined> {
  const vault = oceanOf(context.config);
  if (!(await keepsVault(context, vault))) return undefined;
  await prepareOcean(context);
  return existsSync(vault.root) ? vault : undefined;
}

/**
 * Takes in what people changed in the library's files, then writes those that differ from the entries.
 * Returns how many it wrote, or undefined when the vault is not here. Lines that cite a `purged` memory are dropped.
 */
export async function publishLibrary(context: Context, purged: string[] = []): Promise<number | undefined> {
  const { db, config } = context;
  const current = async (from: Db = db): Promise<ReturnType<typeof pagesFor>> =>
    pagesFor(await listEntries(from, null, { states: IN_NOTES }), config.time_zone);
  const planned = await current();
  const before = manifestOf(oceanOf(config));
  if (planned.size === 0 && Object.keys(before).length === 0) return 0;
  const vault = await writableOcean(context);
  if (!vault) return undefined;

  const seen = new Map<string, string | undefined>();
  for (const path of new Set([...Object.keys(before), ...planned.keys()])) {
    // Read together, under the lock that publishing holds, so that another process's page is never taken for an edit.
    const [text, known] = await db.write(async () => [read(vault, path), manifestOf(vault)[path]] as const);
    seen.set(path, text);
    const blank = { project: planned.get(path)?.project ?? null, lines: {}, unsure: [] };
    if (text !== undefined) await adopt(context, path, text, known ?? blank, purged);
  }

  return db.write(async (tx) => {
    const [pages, manifest] = [await current(tx), manifestOf(vault)];
    const save = (): Promise<void> => writePageFile(vault, `${FOLDER}/${MANIFEST}`, JSON.stringify(manifest));
    let written = 0;
    for (const path of new Set([...Object.keys(manifest), ...pages.keys()])) {
      const [page, text, old] = [pages.get(path), read(vault, path), manifest[path]];
      const lines = Object.fromEntries([...(page?.lines ?? [])].map(([line, id]) => [hashOf(line), id]));
      const settled = page && { project: page.project, lines, unsure: [] };
      const isEditedSince = text !== undefined && text !== seen.get(path);
      if (isEditedSince || (text === page?.text && JSON.stringify(old) === JSON.stringify(settled))) continue;
      const unsure = [...linesOf(text ?? "").map(hashOf), ...Object.keys(lines)];
      manifest[path] = { project: (page ?? old)!.project, lines: {}, unsure };
      await save();
      await writePageFile(vault, `${FOLDER}/${path}`, page?.text ?? null);
      if (settled) manifest[path] = settled;
      else delete manifest[path];
      await save();
      written += 1;
    }
    return written;
  });
}

/** Adds to the day's report page, and returns its path. Undefined when the vault is not here. */
export async function appendReport(context: Context, day: string, report: string): Promise<string | undefined> {
  const vault = await writableOcean(context);
  if (!vault) return undefined;
  const path = `reports/${day}.md`;
  await writePageFile(vault, `${FOLDER}/${path}`, `${read(vault, path) ?? `# Sleep, ${day}\n`}\n${report}`);
  return `${FOLDER}/${path}`;
}
