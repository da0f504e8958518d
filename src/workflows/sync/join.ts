import { existsSync, mkdirSync, realpathSync, statSync } from "node:fs";
import { dirname, sep } from "node:path";
import { HaimaError } from "../../base/errors.ts";
import { derivedId, randomId } from "../../base/ids.ts";
import { say } from "../../base/locale/say.ts";
import { fold } from "../../base/text/fold.ts";
import { oceanOf } from "../../knowledge/vault/vaults.ts";
import { projectsHere, projectToRead } from "../../memory/projects/names.ts";
import { listProjects } from "../../memory/projects/record.ts";
import { tryJson } from "../../outside/sources/json.ts";
import { catalogueOf } from "../../store/records/kind.ts";
import { lastChange } from "../../store/records/log.ts";
import { registerProjects } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import { expandPath } from "../../store/settings/home.ts";
import type { Listed } from "./files.ts";
import { addFile, isMarker, listFiles, unusable } from "./files.ts";
import type { Keys } from "./keys.ts";
import { About, checkOf, createKey, loadKeys, needsPassphrase, openKey, saveKeys } from "./keys.ts";
import type { SyncWish } from "./operations.ts";
import { describePreview } from "./preview.ts";
import { copiesOf } from "./reading.ts";
import { previewOf, startOver } from "./send.ts";
import type { Outlet } from "./session.ts";
import { newReplica } from "./session.ts";
import type { Folder } from "./sql.ts";
import { addFolder, findMarks, saveMarks, updateFolder } from "./sql.ts";

export function folderPath({ config, caller }: Context, given: string): string {
  const path = expandPath(given, config.environment, caller.place.directory);
  return existsSync(path) ? realpathSync(path) : path;
}

/** A copy of the data folder has another path or inode. A store on PostgreSQL is not copied with it. */
export function placeOf({ config, db }: Context): string {
  return db.engine === "sqlite" ? `${statSync(config.home).ino} ${realpathSync(config.home)}` : "";
}

export async function outletOf(context: Context, folder: Outlet["folder"]): Promise<Outlet> {
  const project = folder.project && (await projectsHere(context, [folder.project]))(folder.project);
  return { context, folder, kinds: (await catalogueOf(context)).kinds, project: project ?? undefined };
}

function wrongPassphrase(path: string): HaimaError {
  const next = say("Use the one that the folder was begun with. Nothing was changed.");
  return new HaimaError("UNAUTHENTICATED", say`The passphrase is wrong for ${path}.`, next);
}

function stillArriving(path: string): HaimaError {
  const next = say("Wait until the folder has synced, or have its files downloaded, and try again.");
  return new HaimaError("STORE_BUSY", say`The file that says what ${path} holds has not arrived whole.`, next);
}

function otherUse(path: string, project: string | null): HaimaError {
  const cause = project === null ? "holds one person's whole memory" : `is a team's folder for the project ${project}`;
  const next =
    project === null
      ? say("Choose another folder for the team.")
      : say`Join it with --project ${project}, or choose another folder.`;
  return new HaimaError("CONFLICT", `${path} ${cause}.`, next);
}

async function aboutOf(path: string, markers: Listed[]): Promise<About | undefined> {
  for (const file of markers) {
    for await (const bytes of copiesOf(path, file)) {
      const about = About.safeParse(tryJson(bytes.toString())).data;
      if (about) return about;
    }
  }
  return undefined;
}

/** Opens the key files that `known` lacks. A passphrase that opens none of them is wrong. */
async function openKeys(
  path: string,
  files: Listed[],
  passphrase: string,
  known?: Keys,
): Promise<{ keys: Keys; about?: About }> {
  const keys = { identities: {}, check: "", marker: "", ...structuredClone(known) } as Keys;
  const isTrusted = known?.check === checkOf(keys.identities, passphrase);
  let [about, isWrong] = [undefined as About | undefined, false];
  for (const file of files.filter(({ id, part }) => part === "key" && !(isTrusted && id in keys.identities))) {
    const opened = await openKey(path, file, passphrase);
    isWrong ||= opened === "wrong";
    if (typeof opened !== "object") continue;
    about ??= opened.about;
    keys.identities[file.id] = opened.identity;
    keys.marker ||= opened.bytes.toString("base64");
  }
  if (!about && (isWrong || (known && !isTrusted))) throw wrongPassphrase(path);
  if (!about && !known) throw stillArriving(path);
  return { keys: { ...keys, check: isTrusted ? keys.check : checkOf(keys.identities, passphrase) }, about };
}

/** The keys of a remembered folder. They are opened again only when the passphrase or the key files are others. */
export async function unlock(context: Context, folder: Folder, files: Listed[], passphrase?: string): Promise<Keys> {
  const home = context.config.endUser?.dataFolder ?? context.config.home;
  const known = loadKeys(home, folder.id);
  const hasAll = known && files.every(({ id, part }) => part !== "key" || id in known.identities);
  if (hasAll && (passphrase === undefined || known.check === checkOf(known.identities, passphrase))) return known;
  if (passphrase === undefined)
    throw needsPassphrase(say`${folder.path} has a key that this machine has not opened, and needs its passphrase.`);
  const { keys } = await openKeys(folder.path, files, passphrase, known);
  await saveKeys(home, folder.id, keys);
  return keys;
}

/** Whether there is no file that says what the folder is, or only damaged ones. One that cannot be read now may be whole. */
async function lacksMarker(path: string, markers: Listed[], keys: Keys | undefined): Promise<boolean> {
  const own = keys ? markers.filter(({ id }) => id === Object.keys(keys.identities)[0]) : markers;
  let isDamaged = false;
  for (const file of own) {
    for await (const bytes of copiesOf(path, file)) {
      if (keys ? bytes.toString("base64") === keys.marker : About.safeParse(tryJson(bytes.toString())).success)
        return false;
      isDamaged = true;
    }
  }
  return isDamaged || markers.length === 0;
}

/** Says what the folder is, in one that is new, was emptied, or has lost the file that said so. */
export async function mark(
  { path, replica, project }: Folder,
  markers: Listed[],
  keys: Keys | undefined,
): Promise<void> {
  if (!(await lacksMarker(path, markers, keys))) return;
  const id = keys ? Object.keys(keys.identities)[0]! : randomId("f");
  if (keys) await addFile(path, { id, replica, part: "key" }, "age", Buffer.from(keys.marker, "base64"));
  else await addFile(path, { id, replica, part: "about" }, "json", `${JSON.stringify({ project })}\n`);
}

async function requireConsent(context: Context, folder: Outlet["folder"], { yes }: SyncWish): Promise<void> {
  if (yes || folder.project === null) return;
  const preview = describePreview(await previewOf(await outletOf(context, folder)));
  throw new HaimaError("CONFIRMATION_NEEDED", preview, "Add --yes to go ahead.");
}

function acceptance(project: string): string {
  return derivedId("", project);
}

function accept({ db, now }: Context, folder: Folder, project: string): Promise<void> {
  return saveMarks(db, folder, "accepted", [{ digest: acceptance(project), time: Math.round(now()) }]);
}

async function isAccepted({ db }: Context, folder: Folder, project: string | undefined): Promise<boolean> {
  return !project || (await findMarks(db, folder, "accepted", [acceptance(project)])).size > 0;
}

/** After a merge the shared project goes by another's name, and holds what nobody has agreed to share. */
export async function requireAccepted({ context, project }: Outlet, folder: Folder): Promise<void> {
  if (await isAccepted(context, folder, project)) return;
  throw new HaimaError(
    "CONFIRMATION_NEEDED",
    say`${folder.project} was merged into ${project}, so the team would now get all of that.`,
    say`Look with \`haima sync ${folder.path} --preview\`, and accept with --yes.`,
  );
}

/** Whether the project that someone named here is the one that a folder calls `shared`. */
async function isMeant(context: Context, named: string | undefined, shared: string | null): Promise<boolean> {
  if (named === undefined || shared === null) return named === undefined && shared === null;
  const isKnown = (await listProjects(context.db)).some(({ name }) => name === named);
  const isShort = !isKnown && fold(shared).endsWith(`/${fold(named)}`);
  return isShort || fold((await projectsHere(context, [shared]))(shared)!) === fold(named);
}

/** For a remembered folder: flags may repeat what it is, or add conversations, and never change its use. */
export async function revisit(context: Context, folder: Folder, wish: SyncWish): Promise<void> {
  const named = await projectToRead(context, wish.project);
  if (named !== undefined && !(await isMeant(context, named, folder.project)))
    throw otherUse(folder.path, folder.project);
  if (wish.plain && !folder.plain) throw isEncrypted(folder.path);
  const outlet = await outletOf(context, folder);
  if (wish.yes && !(await isAccepted(context, folder, outlet.project))) {
    await startOver({ ...outlet, folder });
    await accept(context, folder, outlet.project!);
  }
  if (!wish.conversations || folder.conversations || folder.project === null) return;
  await requireConsent(context, { ...folder, conversations: 1 }, wish);
  await startOver({ ...outlet, folder });
  await updateFolder(context.db, folder, { conversations: 1 });
}

function isEncrypted(path: string): HaimaError {
  return new HaimaError("CONFLICT", say`${path} is encrypted.`, "Leave out --plain, or choose another folder.");
}

async function requireSuitable({ config, caller }: Context, path: string): Promise<void> {
  for (const own of [config.home, oceanOf(config).root].filter(existsSync)) {
    if (!(path + sep).startsWith(realpathSync(own) + sep)) continue;
    throw new HaimaError(
      "INVALID_INPUT",
      say`${path} lies in haima's own folder.`,
      "Choose one that another program syncs.",
    );
  }
  // A caller that is not at this machine's shell is kept to the folders that it may read.
  if (caller.roots)
    (await import("../../outside/sources/walk.ts")).allowedPath(existsSync(path) ? path : dirname(path), caller.roots);
}

/** A folder as it is for a store that has sent nothing through it yet. */
export async function joinedFolder(
  context: Context,
  what: Pick<Folder, "id" | "path" | "project" | "conversations" | "plain">,
): Promise<Folder> {
  return {
    ...what,
    replica: newReplica(),
    place: placeOf(context),
    sent: await lastChange(context.db),
    cursor: "",
    batch: null,
    purges: "",
    waiting: 0,
    synced_at: null,
    error: null,
  };
}

/** Begins a folder or joins one, and remembers it. Nothing is written before every check has passed. */
export async function join(context: Context, path: string, wish: SyncWish): Promise<Folder> {
  const { db, config } = context;
  const { passphrase, plain = false } = wish;
  await requireSuitable(context, path);
  const files = existsSync(path) ? await listFiles(path) : [];
  const markers = files.filter(isMarker);
  if (files.length > 0 && markers.length === 0) throw stillArriving(path);
  if (plain && markers.some(({ part }) => part === "key")) throw isEncrypted(path);
  if (!plain && markers.length > 0 && markers.every(({ part }) => part === "about"))
    throw new HaimaError(
      "CONFLICT",
      say`${path} is not encrypted.`,
      "Add --plain to join it so, or choose another folder.",
    );
  const named = await projectToRead(context, wish.project);
  const chosen = { project: named ?? null, conversations: Number(wish.conversations ?? false) };
  if (markers.length === 0) await requireConsent(context, chosen, wish);
  if (!plain && passphrase === undefined)
    throw needsPassphrase(
      markers.length > 0
        ? say`${path} needs a passphrase.`
        : say`${path} needs a passphrase, or --plain to leave it unencrypted.`,
    );
  let keys: Keys | undefined;
  if (markers.length > 0) {
    const opened = plain ? undefined : await openKeys(path, markers, passphrase!);
    const about = opened?.about ?? (await aboutOf(path, markers));
    if (!about) throw stillArriving(path);
    if (!(await isMeant(context, named, about.project))) throw otherUse(path, about.project);
    [keys, chosen.project] = [opened?.keys, about.project];
    await requireConsent(context, chosen, wish);
  } else if (!plain) {
    const { identity, bytes } = await createKey({ project: chosen.project }, passphrase!);
    const identities = { [randomId("f")]: identity };
    keys = { identities, check: checkOf(identities, passphrase!), marker: Buffer.from(bytes).toString("base64") };
  }
  try {
    mkdirSync(path, { recursive: true });
  } catch (error) {
    throw unusable(path, error);
  }
  const folder = await joinedFolder(context, {
    id: randomId("s"),
    path: realpathSync(path),
    ...chosen,
    plain: Number(plain),
  });
  if (keys) await saveKeys(config.home, folder.id, keys);
  const { project } = await outletOf(context, folder);
  if (project !== undefined) await registerProjects(db, [project]);
  await addFolder(db, folder);
  if (project !== undefined) await accept(context, folder, project);
  return folder;
}
