import type { Page } from "../page.ts";

export type Rule = "duplicate" | "broken-link" | "format" | "cross-reference";

export interface Finding {
  rule: Rule;
  page: Page;
  /** Where it is in the page's text. */
  at: number;
  message: string;
  /** What to put in place of the text from `at` to `end`, or that the page can go to the archive. */
  fix?: { end: number; text: string } | "archive";
}

export function groupBy<Item>(items: Item[], keysOf: (item: Item) => string[]): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    for (const key of new Set(keysOf(item))) if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** What a page says, without its front matter, title and source tags. */
export function contentOf(body: string): string {
  return body.replace(/^\s*# .*|<!-- appended by .{1,300}? -->/g, "").trim();
}
