import { existsSync, realpathSync, statSync } from "node:fs";
import { basename } from "node:path";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { ANY_STATE } from "../../memory/memories/memory.ts";
import { projectToRead } from "../../memory/projects/names.ts";
import { allowedPath, isInside, realPath } from "../../outside/sources/walk.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import { expandPath } from "../../store/settings/home.ts";
import { saveSettings } from "../../store/settings/save.ts";
import type { AttachedVault } from "../../store/settings/sections/vault.ts";
import type { Config } from "../../store/settings/settings.ts";
import { compare } from "./compare.ts";
import { requireWritable, scan, stampOf, writePageFile } from "./files.ts";
import { followersOf } from "./follow.ts";
import { createLayout } from "./layout.ts";
import { holderOf, holdsVault } from "./lease.ts";
import { partsOf } from "./names.ts";
import { OCEAN } from "./page.ts";
import { countPageRows, listPages, pageStamps } from "./page-sql.ts";
import { drainQueue } from "./queue.ts";
import { removePages, type SyncReport, syncVault } from "./sync.ts";
import { dequeue, indexedVaults, listQueue } from "./vault-sql.ts";
import { isUnder, requireVault, tidyFolder, upkeepContext, type Vault, vaultsOf } from "./vaults.ts";

export interface VaultState {
  name: string;
  path: string | null;
  pages: number;
  writable: string[];
  projects: Record<string, string>;
  /** The other machine that holds its lease. */
  keeper: string | null;
  queued: number;
  warnings: string[];
}

export function requireWholeStore({ caller }: Context): void {
  if (caller.projects)
    throw new HaimaError("FORBIDDEN", "A vault spans projects, and this token is limited.", "Use another token.");
}

export async function listVaults(context: Context): Promise<VaultState[]> {
  const { db } = context;
  const followers = new Map(followersOf(context).map((follower) => [follower.vault.name, follower]));
  const states: VaultState[] = [];
  for (const name of new Set([...followers.keys(), ...(await indexedVaults(db))])) {
    const follower = followers.get(name);
    const vault = follower?.vault;
    await follower?.follow();
    const queue = await listQueue<{ path: string }>(db, name);
    const refused = queue.flatMap(({ error, edit }) =>
      error ? say`A queued edit of ${edit.path} was refused: ${error}` : [],
    );
    states.push({
      name,
      path: vault?.root ?? null,
      pages: await countPageRows(db, { vault: name }),
      writable: vault?.writable ?? [],
      projects: Object.fromEntries(vault?.projects ?? []),
      keeper: vault && (await holdsVault(context, vault)) ? null : await holderOf(db, name),
      queued: queue.length - refused.length,
      warnings: [...(follower?.warnings ?? [say("It is indexed, but not in this machine's settings.")]), ...refused],
    });
  }
  return states;
}

/** Writes out the pages whose files are missing, from their indexed copies. */
async function restoreFiles({ db }: Context, ocean: Vault): Promise<number> {
  createLayout(ocean);
  const paths = (await pageStamps(db, { vault: OCEAN }))
    .map(({ path }) => path)
    .filter((path) => !stampOf(ocean, path));
  const pages = await listPages(db, EVERYTHING, { vault: OCEAN, paths, copy: { states: ANY_STATE } });
  for (const { path, text } of pages) {
    requireWritable(ocean, path);
    await writePageFile(ocean, path, text);
  }
  return pages.length;
}

export interface SyncWish {
  vault?: string;
  yes?: boolean;
  full?: boolean;
  restore?: boolean;
}

export async function syncVaults(context: Context, wish: SyncWish): Promise<(SyncReport & { restored: number })[]> {
  const { db, config, progress } = context;
  const reports = [];
  for (const vault of wish.vault ? [requireVault(config, wish.vault)] : vaultsOf(config)) {
    const restores = wish.restore === true && vault.name === OCEAN;
    if (!(await holdsVault(context, vault, restores))) {
      const cause = say`The vault ${vault.name} is kept at ${(await holderOf(db, vault.name)) ?? "another machine"}.`;
      throw new HaimaError(
        "CONFLICT",
        cause,
        "Run this there. If that machine is gone, wait a minute and add --restore.",
      );
    }
    const restored = restores ? await restoreFiles(context, vault) : 0;
    const difference = await compare(db, vault, { rereadsAll: wish.full });
    reports.push({
      ...(await syncVault({ ...upkeepContext(context), progress }, vault, difference, wish.yes)),
      restored,
    });
    await drainQueue(context, vault);
    for (const { num, error } of wish.yes ? await listQueue(db, vault.name) : []) if (error) await dequeue(db, num);
  }
  for (const follower of followersOf(context)) follower.rescanWithin(0);
  return reports;
}

async function saveAttached({ config }: Context, attached: AttachedVault[]): Promise<void> {
  await saveSettings(config.home, { "vault.attached": attached });
  config.vault = { ...config.vault, attached };
}

/** haima writes its folders into its own vault, and takes all that is there for its own, so it cannot be the user's. */
export function requireOwnFolder(config: Config): void {
  const [ocean, ...attached] = vaultsOf(config).map((vault) => ({ ...vault, root: realPath(vault.root) })) as [
    Vault,
    ...Vault[],
  ];
  const holdsNotes = existsSync(ocean.root) && !stampOf(ocean, "_schema.md") && scan(ocean, "").stamps.size > 0;
  const overlap = attached.find(({ root }) => isInside(root, ocean.root) || (holdsNotes && isInside(ocean.root, root)));
  if (overlap) {
    const next = "Choose a new or empty folder. It may lie inside that vault.";
    throw new HaimaError("CONFLICT", say`${ocean.root} overlaps the vault ${overlap.name}.`, next);
  }
}

function requireFolder(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return realpathSync.native(path);
  throw new HaimaError(
    "FILE_NOT_FOUND",
    say`${path} is not a folder.`,
    "Give the folder that Obsidian opens as the vault.",
  );
}

function allowedFolder(path: string, roots: string[] | undefined): string {
  try {
    return allowedPath(path, roots);
  } catch (error) {
    const { code, message } = error as HaimaError;
    const next = say("On the server's machine, run `haima vault attach FOLDER`, or add the folder to `roots`.");
    throw code === "FORBIDDEN" ? new HaimaError(code, message, next) : error;
  }
}

export interface Attachment extends Omit<AttachedVault, "name" | "projects"> {
  name?: string;
  /** Each is FOLDER=PROJECT. */
  map?: string[];
}

/** Attaching a vault again changes the settings that are given, and keeps the rest. Its name passes to another folder only if it was moved. */
export async function attachVault(
  context: Context,
  wish: Attachment,
): Promise<SyncReport & { restored: number; already: boolean }> {
  const { config, caller } = context;
  const path = requireFolder(
    allowedFolder(expandPath(wish.path, config.environment, caller.place.directory), caller.roots),
  );
  const vaults = vaultsOf(config);
  const same = vaults.slice(1).find(({ root }) => root === path);
  const name = same?.name ?? wish.name ?? basename(path).replaceAll(":", "-");
  const holds = (outer: string, inner: string): boolean => isUnder(tidyFolder(inner), tidyFolder(outer));
  const overlap = vaults.find(
    (other) => other.name !== name && (holds(other.root, path) || (other.name !== OCEAN && holds(path, other.root))),
  );
  if (overlap)
    throw new HaimaError("CONFLICT", say`${path} overlaps the vault ${overlap.name}.`, "Attach only one of them.");
  if (
    isUnder(name, OCEAN) ||
    (!same && vaults.some((other) => other.name === name && (!wish.name || existsSync(other.root))))
  )
    throw new HaimaError("CONFLICT", say`A vault is already named ${name}.`, "Give this one another name.");
  const folder = (given: string): string => (tidyFolder(given) ? partsOf(tidyFolder(given)).join("/") : ".");
  const projects: Record<string, string> = {};
  for (const pair of wish.map ?? []) {
    const [, from, project] = /^(.+?)\s*=\s*(\S.*)$/.exec(pair) ?? [];
    if (!from)
      throw new HaimaError(
        "INVALID_INPUT",
        say`map: "${pair}" is not FOLDER=PROJECT.`,
        "For example: --map Work/API=api.",
      );
    projects[folder(from)] = (await projectToRead(context, project))!;
  }
  const old = config.vault.attached.find((vault) => vault.name === name);
  const attached: AttachedVault = {
    name,
    path,
    project: (await projectToRead(context, wish.project)) ?? old?.project,
    projects: wish.map ? projects : old?.projects,
    writable: wish.writable?.map(folder) ?? old?.writable,
    exclude: wish.exclude?.map(folder) ?? old?.exclude,
  };
  await saveAttached(context, [...config.vault.attached.filter((vault) => vault !== old), attached]);
  const [report] = await syncVaults(context, { vault: name, yes: wish.exclude !== undefined });
  return { ...report!, already: old !== undefined };
}

/** Its pages leave search, and its files are not touched. Returns how many there were. */
export async function detachVault(context: Context, name: string): Promise<number> {
  const { db, config } = context;
  if (isUnder(name, OCEAN))
    throw new HaimaError("INVALID_INPUT", "Ocean is haima's own vault.", "Set vault.path to move it.");
  const isIndexed = (await indexedVaults(db)).includes(name);
  const vault = isIndexed ? { name, root: "", writable: [], exclude: [], projects: [] } : requireVault(config, name);
  await saveAttached(
    context,
    config.vault.attached.filter((other) => other.name !== vault.name),
  );
  const paths = (await pageStamps(db, { vault: vault.name })).map(({ path }) => path);
  await removePages(upkeepContext(context), vault, paths, () => true);
  return paths.length;
}
