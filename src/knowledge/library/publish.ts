import { existsSync } from "node:fs";
import { groupBy } from "../../base/group-by.ts";
import { derivedId } from "../../base/ids.ts";
import { cleanText } from "../../base/text/clean.ts";
import { listHeads } from "../../memory/memories/sql.ts";
import { writeMemories } from "../../memory/memories/write.ts";
import { decode } from "../../outside/sources/decode.ts";
import type { Db } from "../../store/db/database.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import { readPageFile, writePageFile } from "../vault/files.ts";
import { prepareOcean } from "../vault/follow.ts";
import { holdsVault } from "../vault/lease.ts";
import { projectFolder } from "../vault/names.ts";
import { oceanOf, type Vault } from "../vault/vaults.ts";
import { admit } from "./admit.ts";
import { changeEntry, citationOf } from "./entries.ts";
import { type Entry, IN_NOTES } from "./entry.ts";
import { type LibraryPage, pagesOf } from "./format.ts";
import { isCited, linesOf, readLine } from "./lines.ts";
import { listEntries } from "./sql.ts";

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
type Pages = Map<string, LibraryPage & { project: string | null }>;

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

function pagesFor(entries: Entry[], timeZone: string): Pages {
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
      for (const entry of await listEntries(tx, EVERYTHING, { ids, states: IN_NOTES }))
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
        const sources = (await listHeads(tx, EVERYTHING, { ids: [written!.id] })).map(citationOf);
        await admit(context, tx, { ...wording, project, origin: "person", sources });
      },
    });
  }
}

/** Leaves a page that was edited since it was `seen` for the next time. Returns how many it wrote. */
async function writePages(vault: Vault, pages: Pages, seen: Map<string, string | undefined>): Promise<number> {
  const before = manifestOf(vault);
  const [during, after] = [{ ...before }, { ...before }];
  const outdated: string[] = [];
  for (const path of new Set([...Object.keys(before), ...pages.keys()])) {
    const [page, text] = [pages.get(path), read(vault, path)];
    if (text !== undefined && text !== seen.get(path)) continue;
    const lines = Object.fromEntries([...(page?.lines ?? [])].map(([line, id]) => [hashOf(line), id]));
    if (page) after[path] = { project: page.project, lines, unsure: [] };
    else delete after[path];
    if (text === page?.text && JSON.stringify(before[path]) === JSON.stringify(after[path])) continue;
    const unsure = [...linesOf(text ?? "").map(hashOf), ...Object.keys(lines)];
    during[path] = { project: (page ?? before[path])!.project, lines: {}, unsure };
    outdated.push(path);
  }
  if (outdated.length === 0) return 0;
  await writePageFile(vault, `${FOLDER}/${MANIFEST}`, JSON.stringify(during));
  for (const path of outdated) await writePageFile(vault, `${FOLDER}/${path}`, pages.get(path)?.text ?? null);
  await writePageFile(vault, `${FOLDER}/${MANIFEST}`, JSON.stringify(after));
  return outdated.length;
}

/** The vault, unless it is unmounted or another server keeps it. */
async function writableOcean(context: Context): Promise<Vault | undefined> {
  const vault = oceanOf(context.config);
  if (!(await holdsVault(context, vault))) return undefined;
  await prepareOcean(context);
  return existsSync(vault.root) ? vault : undefined;
}

/**
 * Takes in what people changed in the library's files, then writes those that differ from the entries.
 * Returns how many it wrote, or undefined when the vault is not here. Lines that cite a `purged` memory are dropped.
 */
export async function publishLibrary(context: Context, purged: string[] = []): Promise<number | undefined> {
  const { db, config } = context;
  const current = async (from: Db = db): Promise<Pages> =>
    pagesFor(await listEntries(from, EVERYTHING, { states: IN_NOTES }), config.time_zone);
  const planned = await current();
  if (planned.size === 0 && Object.keys(manifestOf(oceanOf(config))).length === 0) return 0;
  const vault = await writableOcean(context);
  if (!vault) return undefined;

  // Read under the lock that publishing holds, so that another process's page is never taken for an edit.
  const [known, seen] = await db.write(async () => {
    const manifest = manifestOf(vault);
    const paths = [...Object.keys(manifest), ...planned.keys()];
    return [manifest, new Map(paths.map((path) => [path, read(vault, path)]))] as const;
  });
  for (const [path, text] of seen) {
    const blank = { project: planned.get(path)?.project ?? null, lines: {}, unsure: [] };
    if (text !== undefined) await adopt(context, path, text, known[path] ?? blank, purged);
  }
  return db.write(async (tx) => writePages(vault, await current(tx), seen));
}

/** Adds to the day's report page, and returns its path. Undefined when the vault is not here. */
export async function appendReport(context: Context, day: string, report: string): Promise<string | undefined> {
  const vault = await writableOcean(context);
  if (!vault) return undefined;
  const path = `reports/${day}.md`;
  await writePageFile(vault, `${FOLDER}/${path}`, `${read(vault, path) ?? `# Sleep, ${day}\n`}\n${report}`);
  return `${FOLDER}/${path}`;
}
