import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { ANY_STATE } from "../../memory/memories/memory.ts";
import { listHeads } from "../../memory/memories/sql.ts";
import { projectToWrite, requireProject } from "../../memory/projects/names.ts";
import type { Context } from "../../store/runtime/context.ts";
import { filingOf, PROPOSALS, projectFinder, SKILLS } from "./describe.ts";
import { FOLDERS } from "./layout.ts";
import { isWholePath, partsOf, pathOf, projectFolder } from "./names.ts";
import { OCEAN, type Page, type PagePlace, type PageType, pageName, skillsAreClosed } from "./page.ts";
import { pageRows } from "./page-sql.ts";
import { findPage, pagesNamed } from "./read.ts";
import { isUnder, NOT_PAGES, requireVault, vaultNamed } from "./vaults.ts";

export interface Wish {
  page: string;
  type?: PageType;
  project?: string;
  global?: boolean;
  topic?: string;
}

export interface Destination extends PagePlace {
  /** Absent when it is new. */
  page?: Page;
  project: string | null;
  title: string;
}

const HOMES: Partial<Record<PageType, string>> = { pearl: "Pearl", chart: "Chart", research: "Research" };

/** A path that starts at the top of a vault, as opposed to a title. */
export function explicitPlace({ config }: Context, name: string): PagePlace | undefined {
  const [, prefix = "", rest = ""] = /^([^:]+):(.+)$/.exec(name) ?? [];
  const vault = vaultNamed(config, prefix);
  if (vault && vault.name !== OCEAN) return { vault: vault.name, path: pathOf(partsOf(rest)) };
  const parts = partsOf(vault ? rest : name.replace(/^Ocean[/\\]/i, ""));
  const folder = parts.length > 1 ? FOLDERS.find((one) => isUnder(parts[0]!, one)) : undefined;
  const path = pathOf(folder ? [folder, ...parts.slice(1)] : parts);
  const isReserved = path.includes("/") || path.startsWith("_");
  return vault || folder || (isReserved && NOT_PAGES.some((one) => isUnder(path, one)))
    ? { vault: OCEAN, path }
    : undefined;
}

/** A short name means this project's page or a global one, and never another project's. */
async function existingPage(
  context: Context,
  wish: Wish,
  project: string | null | undefined,
): Promise<Page | undefined> {
  if (/^m[a-z\d]{15}$/.test(wish.page)) return (await findPage(context, wish.page))?.page;
  const pages = await pagesNamed(context, wish.page, { project });
  const [best] = pages;
  if (best && /[/\\:]/.test(wish.page) && isWholePath(wish.page, best)) return best;
  const near = pages.filter((page) => page.type !== "archive" && page.type !== "skill" && page.type !== "proposal");
  const own = near.find((page) => page.project === (project ?? null));
  if (own || wish.project || wish.global) return own;
  if (project) return near.find((page) => page.project === null);
  if (near.length <= 1) return near[0];
  throw new HaimaError(
    "INVALID_INPUT",
    say`"${wish.page}" may be ${near.slice(0, 5).map(pageName).join(" or ")}.`,
    "Name one in full.",
  );
}

/** Refuses skills to agents, and to anyone a page that they may not see. */
export async function requireOpen(context: Context, { vault, path }: PagePlace): Promise<void> {
  const { db, caller } = context;
  if (vault === OCEAN && caller.access !== "owner" && [SKILLS, PROPOSALS].some((folder) => isUnder(path, folder)))
    throw skillsAreClosed();
  const ids = (await pageRows(db, { vault, paths: [path] })).flatMap(({ stamp, memory }) => (stamp ? memory : []));
  if (ids.length > (await listHeads(db, caller, { ids, states: ANY_STATE })).length)
    throw new HaimaError("FORBIDDEN", say`The name ${pageName({ vault, path })} is taken.`, "Choose another name.");
}

/** The page that a write names, or where it is to be made. */
export async function destinationOf(context: Context, given: Wish): Promise<Destination> {
  const wish = { ...given, page: given.page.replace(/^\[\[(.+)\]\]$/, "$1") };
  const explicit = explicitPlace(context, wish.page);
  const asked = wish.global ? null : wish.project;
  const current =
    asked === undefined && context.caller.projects?.length !== 1
      ? context.caller.place.project
      : await projectToWrite(context, asked);
  const page = await existingPage(context, wish, current);
  if (page) return { vault: page.vault, path: page.path, page, project: page.project, title: page.title! };
  const title = explicit ? wish.page.replace(/^.*[/\\]|^[^:]*:|\.md$/gi, "") : partsOf(wish.page).join("/");
  const filed = explicit && filingOf(requireVault(context.config, explicit.vault), explicit.path).project;
  const isFixed = explicit && (filed !== undefined || explicit.vault !== OCEAN);
  const project = isFixed ? await projectFinder(context)(filed) : await projectToWrite(context, asked);
  requireProject(context.caller, project);
  if (explicit) return { ...explicit, project, title };
  const home = HOMES[wish.type ?? "note"];
  const folders = home
    ? [home]
    : project
      ? ["Currents", projectFolder(project), ...(wish.topic ? [wish.topic] : [])]
      : [wish.type === "tide" ? "Chart" : "Research"];
  return { vault: OCEAN, path: pathOf([...folders, ...partsOf(wish.page)]), project, title };
}
