import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { fold } from "../../base/text/fold.ts";
import type { Db } from "../../store/db/database.ts";
import { cachedRead } from "../../store/db/read-cache.ts";
import type { Caller } from "../../store/runtime/caller.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { Project } from "./record.ts";
import { listProjects } from "./record.ts";

function afterMerges(projects: Project[], name: string): string {
  let current = name;
  for (const _hop of projects) {
    const next = projects.find((project) => project.name === current)?.mergedInto;
    if (!next) break;
    current = next;
  }
  return current;
}

function isShortFor(name: string, project: string): boolean {
  return fold(project)
    .replaceAll("\\", "/")
    .endsWith(`/${fold(name)}`);
}

/** A name that haima took from a repository or a folder. One that a person chose, such as `acme/carol`, is no such. */
const INFERRED = /^(?:[\w-]+(?:\.[\w-]+)+\/|(?:[a-z]:)?[/\\])/i;

/** What a short name may stand for. A name that was stored or inferred stands for itself. */
type Purpose = "read" | "write" | "exact";

/** People and agents say `api` for `github.com/north/api`. A write takes that only for an inferred name. */
function resolve(projects: (Project & { folded: string })[], caller: Caller, name: string, purpose: Purpose): string {
  const folded = fold(name);
  const exact =
    projects.find((project) => project.name === name) ?? projects.find((project) => project.folded === folded);
  const merged = exact && afterMerges(projects, exact.name);
  // A limited token is not told what another project is called.
  if (merged) return (caller.projects?.includes(merged) ?? true) ? merged : name;
  const near = [caller.place.project ?? [], caller.projects ?? []].flat().find((own) => isShortFor(name, own));
  if (near) return near;
  if (purpose === "exact" || caller.projects) return name;
  const matches = projects
    .filter((one) => !one.isolated && !one.mergedInto && (purpose === "read" || INFERRED.test(one.name)))
    .map((project) => project.name)
    .filter((project) => isShortFor(name, project));
  if (matches.length > 1) {
    throw new HaimaError("INVALID_INPUT", say`"${name}" may be ${matches.join(" or ")}.`, "Name the project in full.");
  }
  return matches[0] ?? name;
}

export function requireProject({ projects }: Caller, project: string | null): void {
  if (!projects || (project !== null && projects.includes(project))) return;
  const cause = say`This token is limited to ${projects.join(", ")}, and cannot use ${project ?? "global memories"}.`;
  throw new HaimaError("FORBIDDEN", cause, "Name one of its projects, or use another token.");
}

/** The caller, with its current project replaced by the one that it was merged into. */
export async function followMerges(db: Db, caller: Caller): Promise<Caller> {
  const { project } = caller.place;
  if (project === undefined) return caller;
  return {
    ...caller,
    place: { ...caller.place, project: resolve(await cachedRead(db, listProjects), caller, project, "exact") },
  };
}

/** The stored name of the project that a read names. */
export async function projectToRead({ db, caller }: Context, name: string | undefined): Promise<string | undefined> {
  if (name === undefined) return undefined;
  const project = resolve(await cachedRead(db, listProjects), caller, name, "read");
  requireProject(caller, project);
  return project;
}

/** The same for what hides or erases, which takes neither a short name nor one that was merged away. */
export async function projectToRemove(context: Context, name: string | undefined): Promise<string | undefined> {
  const project = await projectToRead(context, name);
  if (name === undefined || fold(project!) === fold(name)) return project;
  throw new HaimaError("NOT_FOUND", say`There is no project "${name}".`, say`If you mean ${project}, name it in full.`);
}

async function namedToWrite(db: Db, caller: Caller, name: string, purpose: Purpose): Promise<string> {
  const projects = await cachedRead(db, listProjects);
  const project = resolve(projects, caller, name, purpose);
  // Any other project would be open to all, where the writer meant to keep something in.
  const isGuess = !projects.some((known) => known.folded === fold(name)) && project !== caller.place.project;
  if (isGuess && !caller.projects && projects.some((known) => known.isolated && isShortFor(name, known.name)))
    throw new HaimaError(
      "INVALID_INPUT",
      say`"${name}" is short for an isolated project.`,
      "Name the project in full.",
    );
  return project;
}

/** Where a write goes: the named project, else the current one. Null is global, and may be asked for. */
export async function projectToWrite(
  { db, caller }: Context,
  name: string | null | undefined,
  purpose: Purpose = "write",
): Promise<string | null> {
  const { projects, place } = caller;
  const current =
    projects && !projects.includes(place.project ?? "") && projects.length === 1 ? projects[0] : place.project;
  const project =
    typeof name === "string" ? await namedToWrite(db, caller, name, purpose) : name === null ? null : current;
  requireProject(caller, project ?? null);
  if (caller.isKeptFromIsolated && (await listProjects(db)).some(({ name, isolated }) => isolated && name === project))
    throw new HaimaError(
      "FORBIDDEN",
      say`This application was not allowed ${project}.`,
      "Connect it again, and choose that project.",
    );
  return project ?? null;
}

/** What each project that records name is called here, after any merge. */
export async function projectsHere(
  context: Context,
  names: (string | null | undefined)[],
): Promise<(name: string | null | undefined) => string | null> {
  const nowhere = { ...context, caller: { ...context.caller, place: {} } };
  const here = new Map<string | null, string | null>();
  for (const name of new Set(names)) here.set(name ?? null, await projectToWrite(nowhere, name ?? null, "exact"));
  return (name) => here.get(name ?? null)!;
}
