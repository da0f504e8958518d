import { posix } from "node:path";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { fold } from "../../base/text/fold.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import { PROPOSALS, SKILLS } from "./describe.ts";
import { explicitPlace, requireOpen } from "./destination.ts";
import { type EditedPage, editPage } from "./edit.ts";
import { isWritable } from "./files.ts";
import { followVaults } from "./follow.ts";
import { keysFor, partsOf, pathOf, rankPages, titleOf, withoutExtension } from "./names.ts";
import { type Page, pageName } from "./page.ts";
import { listPages, namesOfPage } from "./page-sql.ts";
import { requirePage, resolveLinks } from "./read.ts";
import { isUnder, vaultNamed } from "./vaults.ts";
import { isRelative, type Wikilink } from "./wikilinks.ts";

/** A skill is one by its place, and a folder of files is renamed as a whole. */
async function skillMoves({ db }: Context, page: Page, to: string): Promise<[Page, string][]> {
  const [top, shelf, name] = page.path.split("/") as [string, string, string];
  const parts = partsOf(to.replace(new RegExp(`^${top}/${shelf}/`, "i"), ""));
  if (parts.length > 1)
    throw new HaimaError(
      "INVALID_INPUT",
      say`"${to}" holds a slash, which a skill's name cannot.`,
      "Use a hyphen instead.",
    );
  const [from, renamed] = [`${top}/${shelf}/${name}`, `${top}/${shelf}/${pathOf(parts)}`];
  if (from === page.path) return [[page, renamed]];
  const files = await listPages(db, EVERYTHING, { vault: page.vault, under: from });
  return files.map((file) => [file, withoutExtension(renamed) + file.path.slice(from.length)]);
}

/** Each page that moves, with its new path. */
async function movesOf(context: Context, page: Page, to: string | undefined): Promise<[Page, string][]> {
  const { vault, path: from } = page;
  if (!to) return [[page, `Depth/${from}`]];
  const place = explicitPlace(context, to);
  if (place && to.includes(":") && place.vault !== vault)
    throw new HaimaError("INVALID_INPUT", "A page cannot be moved to another vault.", "Move its file yourself.");
  const shelves = page.type === "skill" ? [PROPOSALS, "Depth"] : [SKILLS, "Depth"];
  const isSkill = page.type === "skill" || page.type === "proposal";
  if (isSkill && !shelves.some((folder) => isUnder(place?.path ?? "", folder))) return skillMoves(context, page, to);
  const folder = to.includes("/") ? "" : from.slice(0, from.lastIndexOf("/") + 1);
  return [[page, place?.path ?? folder + pathOf(partsOf(to))]];
}

/** How a link in `source` names `page` now. It keeps its style, and is as short as it can be. */
function targetOf(link: Wikilink, source: Page, page: Page, namesakes: Page[]): string {
  const path = withoutExtension(page.path);
  if (source.vault !== page.vault) return `${page.vault}:${path}`;
  if (isRelative(link.target))
    return posix.relative(posix.dirname(`/${source.path}`), `/${path}`).replace(/^(?!\.\.\/)/, "./");
  const isEnough = !link.target.includes("/") && rankPages(titleOf(path), namesakes, source)[0] === page;
  return isEnough ? titleOf(path) : path;
}

/** For each page that has links to change, their new targets by their old ones. An alias needs no change. */
async function relinksOf({ db }: Context, page: Page, path: string): Promise<Map<Page, Record<string, string>>> {
  const moved = { ...page, path };
  const names = await namesOfPage(db, page.origin!);
  const linking = await listPages(db, EVERYTHING, { linkingTo: names });
  const own = resolveLinks(page, () => []).flatMap(({ target }) => (isRelative(target) ? keysFor(target) : []));
  const before = await listPages(db, EVERYTHING, { named: [...names, ...keysFor(path), ...own] });
  const after = before.map((one) => (one.id === page.id ? moved : one));
  const relinks = new Map<Page, Record<string, string>>();
  // A page that others read must not learn a private page's new name.
  for (const source of [page, ...linking.filter((one) => one.id !== page.id && (one.private || !page.private))]) {
    const now = source === page ? moved : source;
    const targets = resolveLinks(source, () => before).flatMap((link): [string, string][] => {
      const isByName = link.page?.id === page.id && keysFor(link.target).includes(fold(titleOf(page.path)));
      const leadsTo = isByName ? moved : source === page && isRelative(link.target) && link.page;
      const target = leadsTo && targetOf(link, now, leadsTo, after);
      return target && target !== link.target ? [[link.target, target]] : [];
    });
    if (targets.length > 0) relinks.set(now, Object.fromEntries(targets));
  }
  return relinks;
}

/**
 * Within its vault; without a new name, to the archive. Links to it follow, as in Obsidian.
 * `unlinked` names the pages whose links could not, since they are read-only.
 */
export async function movePage(
  context: Context,
  name: string,
  to?: string,
): Promise<EditedPage & { unlinked?: string[] }> {
  await followVaults(context);
  const named = await requirePage(context, name);
  const moves = await movesOf(context, named, to);
  for (const [{ vault }, path] of moves) await requireOpen(context, { vault, path });
  const [edits, unlinked] = [new Map<string, EditedPage>(), new Set<string>()];
  for (const [page, path] of moves) {
    const { vault, path: from } = page;
    const relinks = await relinksOf(context, page, path);
    const [, own] = [...relinks].find(([source]) => source.id === page.id) ?? [];
    const title: [string, string] = [titleOf(from), titleOf(path)];
    edits.set(
      page.id,
      await editPage(context, { vault, path, from, rewrite: { how: "relink", targets: own ?? {}, title } }),
    );
    for (const [source, targets] of relinks) {
      if (source.id === page.id) continue;
      const edit = { vault: source.vault, path: source.path, rewrite: { how: "relink", targets } } as const;
      const isEdited =
        isWritable(vaultNamed(context.config, source.vault), source.path) &&
        (await editPage(context, edit).catch(unlessRefused));
      if (!isEdited && !source.private) unlinked.add(pageName(source));
    }
  }
  return { ...edits.get(named.id)!, ...(unlinked.size > 0 && { unlinked: [...unlinked] }) };
}

/** A file that is not UTF-8, say, keeps its old link. */
function unlessRefused(error: unknown): undefined {
  if (!(error instanceof HaimaError) || error.code.startsWith("STORE_")) throw error;
  return undefined;
}
