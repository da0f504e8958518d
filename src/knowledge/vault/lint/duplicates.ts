import { oneLine } from "../../../base/text/inert.ts";
import { cutFrontMatter } from "../markdown.ts";
import { OCEAN, type Page, pageName } from "../page.ts";
import { contentOf, type Finding, groupBy } from "./finding.ts";

const NEARLY_ALL = 0.8;
/** A sentence in more pages than this comes from a template. */
const MOST_SHARERS = 20;

interface Digested {
  page: Page;
  content: string;
  sentences: string[];
}

function digested(page: Page): Digested {
  const content = contentOf(cutFrontMatter(page.text).body);
  const sentences = content.split(/\n|(?<=[。!?]|[.!?] )/).map(oneLine);
  return { page, content: oneLine(content), sentences: [...new Set(sentences)].filter(Boolean) };
}

/** Only an exact copy that adds nothing, not even a tag or a reader, is put away. One character may be the point. */
function addsNothing(copy: Page, original: Page): boolean {
  const traits = (page: Page): string => JSON.stringify([page.vault, page.project, page.private, page.type, page.tags]);
  return copy.vault === OCEAN && copy.type !== "skill" && !copy.pinned && traits(copy) === traits(original);
}

export function findDuplicates(pages: Page[]): Finding[] {
  const all = pages
    .filter(({ type }) => type !== "archive" && type !== "proposal")
    .sort((a, b) => a.time - b.time)
    .map(digested)
    .filter(({ content }) => content);
  const groups = [...groupBy(all, ({ content }) => [content]).values()];
  const exact = groups.flatMap(([original, ...copies]) =>
    copies.map(({ page }): Finding => {
      const fix = addsNothing(page, original!.page) ? "archive" : undefined;
      return { rule: "duplicate", page, at: 0, message: `Same text as ${pageName(original!.page)}.`, fix };
    }),
  );
  const distinct = groups.map(([original]) => original!);
  const sharers = groupBy(distinct, ({ sentences }) => sentences);
  const earlier = new Set<Digested>();
  const near = distinct.flatMap((one): Finding[] => {
    const shared = new Map<Digested, number>();
    for (const sentence of one.sentences) {
      const others = sharers.get(sentence)!;
      for (const other of others.length > MOST_SHARERS ? [] : others)
        if (earlier.has(other)) shared.set(other, (shared.get(other) ?? 0) + sentence.length);
    }
    earlier.add(one);
    const [alike] =
      [...shared].find(([other, size]) => size >= NEARLY_ALL * Math.max(other.content.length, one.content.length)) ??
      [];
    return alike
      ? [{ rule: "duplicate", page: one.page, at: 0, message: `Nearly the same as ${pageName(alike.page)}.` }]
      : [];
  });
  return [...exact, ...near];
}
