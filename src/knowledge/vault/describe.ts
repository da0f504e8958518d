import { CATEGORIES } from "../../base/text/classify.ts";
import { fold } from "../../base/text/fold.ts";
import { parseTime } from "../../base/text/time.ts";
import type { Draft } from "../../memory/memories/memory.ts";
import { projectToRead } from "../../memory/projects/names.ts";
import { listProjects } from "../../memory/projects/record.ts";
import { normaliseName, PERSON } from "../../store/runtime/caller.ts";
import type { Context } from "../../store/runtime/context.ts";
import { isOn, listOf, property, propertyText, splitFrontMatter } from "./front-matter.ts";
import { inlineTags } from "./markdown.ts";
import { keyOf, projectFolder, titleOf } from "./names.ts";
import { OCEAN, type PageType } from "./page.ts";
import { parseTide } from "./tide.ts";
import { fileOf, isUnder, obsidianUrl, upkeepContext, type Vault } from "./vaults.ts";
import { linksOf } from "./wikilinks.ts";

export const SKILLS = "Pearl/skills";
export const PROPOSALS = "Pearl/proposed";

const MOST_TAGS = 100;
const TIDE_IMPORTANCE = 0.7;
const ARCHIVE_IMPORTANCE = 0.2;

// A skill is one by its folder alone, which agents cannot write to.
const FIXED_TYPES: [string, PageType][] = [
  [SKILLS, "skill"],
  [PROPOSALS, "proposal"],
  ["Depth", "archive"],
];
const FOLDER_TYPES: [string, PageType][] = [
  ["Pearl", "pearl"],
  ["Chart", "chart"],
  ["Research", "research"],
];

function typeOf(vault: Vault, path: string, text: string, declared: string | undefined): PageType {
  const byFolder = (types: [string, PageType][]): PageType | undefined =>
    types.find(([folder]) => vault.name === OCEAN && isUnder(path, folder))?.[1];
  const isTide = declared === "tide" || (/timeline|history|時間|时间/i.test(text) && parseTide(text).timeline !== "");
  const stated = FOLDER_TYPES.find(([, type]) => type === declared)?.[1];
  return byFolder(FIXED_TYPES) ?? (isTide ? "tide" : (stated ?? byFolder(FOLDER_TYPES) ?? "note"));
}

export type ProjectFinder = (name: string | undefined) => Promise<string | null>;

/** Finds the project that a folder or a property means: `api` and `github.com_north_api` are `github.com/north/api`. */
export function projectFinder(context: Context): ProjectFinder {
  const found = new Map<string, string>();
  const upkeep = upkeepContext(context);
  return async (name) => {
    if (name === undefined) return null;
    if (!found.has(name)) {
      const projects = await listProjects(context.db);
      const wanted = fold(name);
      const short = projects.filter(({ folded, mergedInto }) => !mergedInto && folded.endsWith(`/${wanted}`));
      const known =
        projects.find(({ folded }) => folded === wanted) ??
        projects.find((project) => fold(projectFolder(project.name)) === wanted) ??
        (short.length === 1 ? short[0] : undefined);
      found.set(name, known ? (await projectToRead(upkeep, known.name))! : name);
    }
    return found.get(name)!;
  };
}

/** The project and topic that a path implies. */
export function filingOf(vault: Vault, path: string): { project?: string; topic?: string } {
  if (vault.name !== OCEAN) return { project: vault.projects.find(([folder]) => isUnder(path, folder))?.[1] };
  // An archived page stays in its project.
  const live = path.normalize("NFC").replace(/^Depth\//i, "");
  const [, project, topic] = isUnder(live, "Currents") ? live.split("/").slice(0, -1) : [];
  return { project, topic };
}

export interface Description {
  draft: Draft;
  type: PageType;
  names: string[];
  links: string[];
  citations: string[];
}

/** Everything that is indexed about one page. */
export async function describePage(
  { config }: Context,
  vault: Vault,
  path: string,
  text: string,
  findProject: ProjectFinder,
): Promise<Description> {
  const { properties, body } = splitFrontMatter(text);
  const field = (...names: string[]): string | undefined => propertyText(property(properties, ...names));
  const isOwn = vault.name === OCEAN;
  const filing = filingOf(vault, path);
  const type = typeOf(vault, path, text, field("type")?.toLowerCase());
  const title = field("title") ?? titleOf(path).normalize("NFC");
  const aliases = listOf(property(properties, "aliases", "alias"), /[,,、]/).slice(0, MOST_TAGS);
  const tags = [...listOf(property(properties, "tags", "tag"), /[\s,,、]+/), ...inlineTags(body)]
    .map((tag) => normaliseName(tag.replace(/^#/, "")))
    // As in Obsidian, #a finds #a/b.
    .flatMap((tag) => tag.split("/").map((_, at, parts) => parts.slice(0, at + 1).join("/")));
  // Until a person has approved a skill, it is that person's alone.
  const isPrivate = type === "proposal" || isOn(property(properties, "private"));
  // In someone's own vault, `pinned` and `project` mean what they please.
  const isPinned = isOwn && type !== "proposal" && isOn(property(properties, "pinned"));
  const draft: Draft = {
    kind: "page",
    text,
    title,
    source: fileOf(vault, path),
    project: await findProject((isOwn ? field("project") : undefined) ?? filing.project),
    topic: field("topic") ?? filing.topic,
    category: CATEGORIES.find((category) => category === field("category")?.toLowerCase()),
    time: parseTime(field("updated", "date") ?? "", config.time_zone),
    tags: [...new Set(tags)].slice(0, MOST_TAGS),
    importance: type === "tide" ? TIDE_IMPORTANCE : type === "archive" ? ARCHIVE_IMPORTANCE : undefined,
    pinned: isPinned,
    private: isPrivate,
    agent: type === "proposal" ? PERSON : isPrivate ? (field("agent") ?? PERSON) : undefined,
    context: {
      url: obsidianUrl(vault, path),
      ...(aliases.length > 0 && { aliases }),
      ...(isPinned && { pinned: true }),
    },
  };
  return {
    draft,
    type,
    names: [path, title, ...aliases].map(keyOf),
    links: linksOf(text).flatMap(({ target }) => (target ? keyOf(target.slice(target.indexOf(":") + 1)) : [])),
    citations: isOwn ? [...new Set(text.match(/(?<![a-z\d])m[a-z\d]{15}(?![a-z\d])/g))] : [],
  };
}
