import { say } from "../../../base/locale/say.ts";
import { fold } from "../../../base/text/fold.ts";
import { cutFrontMatter, sectionOf, withoutCode } from "../markdown.ts";
import { aliasesOf, keyOf, titleOf, withoutExtension } from "../names.ts";
import { OCEAN, type Page, pageName } from "../page.ts";
import type { ResolvedLink } from "../read.ts";
import { parseTide } from "../tide.ts";
import { isUnder, NOT_PAGES } from "../vaults.ts";
import { type Finding, groupBy } from "./finding.ts";

const CJK = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}]/u;
const NOT_PROSE = /^#{1,6} .*|^\|.*|<[^<>\n]{1,300}>|\[[^[\]\n]{0,500}\](?:\([^()\n]{0,1000}\))?|\bhttps?:\S+|#\S+/gm;

export function namesOf(page: Page): string[] {
  return [titleOf(page.path), page.title ?? [], aliasesOf(page)].flat();
}

/** A link may never show a page's name to someone who cannot see the page. */
function mayLink(from: Page, to: Page): boolean {
  const isAsVisible = (!to.private || from.private) && (to.project === null || to.project === from.project);
  return from.id !== to.id && from.vault === to.vault && to.type !== "archive" && isAsVisible;
}

function looseKey(name: string): string {
  return keyOf(name).replace(/[\s_.'’·-]+/g, "");
}

/** `formerNames` are the names that a page had before it was renamed. */
export function brokenLinkFinder(
  pages: Page[],
  formerNames: (page: Page) => string[],
): (page: Page, links: ResolvedLink[]) => Finding[] {
  const similar = groupBy(pages, (page) => [...namesOf(page), ...formerNames(page)].map(looseKey));
  return (page, links) =>
    links.flatMap(({ target, anchor, label, isEmbed, start: at, end, page: to }): Finding[] => {
      const finding = { rule: "broken-link", page, at } as const;
      if (to) {
        const isMissing = anchor && sectionOf(to.text, anchor) === undefined;
        return isMissing ? [{ ...finding, message: say`${pageName(to)} has no #${anchor}.` }] : [];
      }
      if (page.vault === OCEAN && NOT_PAGES.some((other) => isUnder(target, withoutExtension(other)))) return [];
      const [meant, rival] = similar.get(looseKey(target))?.filter((other) => mayLink(page, other)) ?? [];
      if (!meant || rival) return [{ ...finding, message: say`No page is named "${target}".` }];
      const bar = page.text[page.text.lastIndexOf("\n", at) + 1] === "|" ? "\\|" : "|";
      const text = `${isEmbed ? "!" : ""}[[${withoutExtension(meant.path)}${anchor ? `#${anchor}` : ""}${bar}${label ?? titleOf(target)}]]`;
      return [
        { ...finding, message: say`No page is named "${target}"; ${pageName(meant)} seems meant.`, fix: { end, text } },
      ];
    });
}

/** A character that folds to another length is left as it is, so that offsets hold. */
function foldInPlace(text: string): string {
  return text.replace(/\S+/gu, (run) => {
    const folded = fold(run);
    return folded.length === run.length
      ? folded
      : [...run].map((char) => (fold(char).length === char.length ? fold(char) : char)).join("");
  });
}

/** Finds the first mention of each page that is named but not linked. */
export function mentionFinder(pages: Page[]): (page: Page, links: ResolvedLink[]) => Finding[] {
  // Short words, and names such as dates, turn up by chance.
  const isDistinct = (name: string): boolean =>
    name.length >= (CJK.test(name) ? 2 : 4) && /\p{L}/u.test(name) && !/[[\]|#]/.test(name);
  const named = groupBy(pages, (page) => namesOf(page).map(fold).filter(isDistinct));
  const lengths = new Map<string, number[]>();
  for (const [opening, names] of groupBy([...named.keys()], (name) => [name.slice(0, 2)]))
    lengths.set(
      opening,
      [...new Set(names.map(({ length }) => length))].sort((a, b) => b - a),
    );
  return (page, links) => {
    const [start, end] = [
      cutFrontMatter(page.text).head.length,
      page.text.length - parseTide(page.text).timeline.length,
    ];
    const prose = withoutCode(page.text.slice(0, end)).prose.replace(NOT_PROSE, (part) => "\0".repeat(part.length));
    const folded = foldInPlace(prose);
    const isInWord = (at: number): boolean => /\w\w/.test(folded.slice(Math.max(0, at - 1), at + 1));
    const linked = new Set(links.map((link) => link.page?.id));
    const findings: Finding[] = [];
    for (let at = start; at < end; at++) {
      const length = lengths
        .get(folded.slice(at, at + 2))
        ?.find((size) => !isInWord(at) && named.has(folded.slice(at, at + size)) && !isInWord(at + size));
      if (!length) continue;
      const namesakes = named.get(folded.slice(at, at + length))!;
      const [to, rival] = namesakes.includes(page) ? [] : namesakes.filter((other) => mayLink(page, other));
      if (to && !rival && !linked.has(to.id)) {
        linked.add(to.id);
        const words = page.text.slice(at, at + length);
        const isPlain = namesakes.length === 1 && words === titleOf(to.path);
        const fix = { end: at + length, text: isPlain ? `[[${words}]]` : `[[${withoutExtension(to.path)}|${words}]]` };
        findings.push({
          rule: "cross-reference",
          page,
          at,
          message: say`Mentions ${pageName(to)} without linking to it.`,
          fix,
        });
      }
      at += length - 1;
    }
    return findings;
  };
}
