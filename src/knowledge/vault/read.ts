import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { ANY_STATE } from "../../memory/memories/memory.ts";
import { listHeads } from "../../memory/memories/sql.ts";
import type { Context } from "../../store/runtime/context.ts";
import { sectionOf } from "./markdown.ts";
import { keysFor, rankPages, type Standpoint } from "./names.ts";
import type { Page } from "./page.ts";
import { listPages, namesOfPage, type PageFilter, pageRows } from "./page-sql.ts";
import { absoluteTarget, linksOf, parseReference, type Wikilink } from "./wikilinks.ts";

/** As with an id, naming a page opens an isolated project to someone who is not working inside another. */
export async function namedPages({ db, caller }: Context, filter: PageFilter): Promise<Page[]> {
  const ids = (await pageRows(db, filter)).map(({ memory }) => memory);
  return ids.length > 0 ? listPages(db, caller, { memories: ids, copy: { ids } }) : [];
}

/** The pages that a name may mean, best first. */
export async function pagesNamed(context: Context, name: string, from: Standpoint): Promise<Page[]> {
  const plain = name.replaceAll("\\", "/");
  return rankPages(plain, await namedPages(context, { named: keysFor(plain) }), from);
}

/** By its name, alias or wikilink, or by the id of any of its versions. `text` is the section that a `#` names. */
export async function findPage(context: Context, reference: string): Promise<{ page: Page; text: string } | undefined> {
  const { db, caller } = context;
  const from = { project: caller.place.project };
  const [version] = await listHeads(db, caller, { ids: [reference], states: ANY_STATE });
  const named = await (version?.origin
    ? namedPages(context, { pages: [version.origin] })
    : pagesNamed(context, reference, from));
  // No page that an agent writes can take the name of an approved skill.
  const whole = (!/[/\\:]/.test(reference) && named.find(({ type }) => type === "skill")) || named[0];
  if (whole) return { page: whole, text: whole.text };
  const { target, anchor } = parseReference(reference);
  const [page] = target === reference ? [] : await pagesNamed(context, target, from);
  const text = page && (anchor ? sectionOf(page.text, anchor) : page.text);
  return page && text !== undefined ? { page, text } : undefined;
}

export async function requirePage(context: Context, reference: string): Promise<Page> {
  const found = await findPage(context, reference);
  if (found) return found.page;
  throw new HaimaError("NOT_FOUND", say`No page is named "${reference.slice(0, 200)}".`, "`browse pages` lists them.");
}

export type ResolvedLink = Wikilink & { page: Page | undefined };

/** `candidates` gives the pages that answer to a name. */
export function resolveLinks(page: Page, candidates: (name: string) => Page[]): ResolvedLink[] {
  return linksOf(page.text).map((link) => {
    const target = absoluteTarget(link.target, page.path);
    return { ...link, page: link.target ? rankPages(target, candidates(target), page)[0] : page };
  });
}

/** A link to a page that the caller may not see looks like a link to none. */
export async function linksFrom(context: Context, page: Page): Promise<ResolvedLink[]> {
  const named = linksOf(page.text).flatMap(({ target }) => keysFor(target));
  const candidates = await namedPages(context, { named });
  return resolveLinks(page, () => candidates);
}

export async function backlinksTo(context: Context, page: Page): Promise<Page[]> {
  const { db, caller } = context;
  const names = await namesOfPage(db, page.origin!);
  const namesakes = await namedPages(context, { named: names });
  const query = { linkingTo: names };
  const neighbours = page.project ? await listPages(db, caller, { ...query, copy: { project: page.project } }) : [];
  const sources = new Map([...neighbours, ...(await listPages(db, caller, query))].map((one) => [one.id, one]));
  return [...sources.values()].filter(
    (source) =>
      source.id !== page.id && resolveLinks(source, () => namesakes).some((link) => link.page?.id === page.id),
  );
}
