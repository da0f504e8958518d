import { HaimaError } from "../../base/errors.ts";
import { versionsOf } from "../../memory/memories/sql.ts";
import { projectToRead } from "../../memory/projects/names.ts";
import { lineAt } from "../../outside/sources/decode.ts";
import type { Context } from "../../store/runtime/context.ts";
import { editPage, type PageEdit } from "./edit.ts";
import { followVaults } from "./follow.ts";
import { findDuplicates } from "./lint/duplicates.ts";
import { type Finding, groupBy, type Rule } from "./lint/finding.ts";
import { findBadFormat } from "./lint/format.ts";
import { brokenLinkFinder, mentionFinder, namesOf } from "./lint/links.ts";
import { keyOf, keysFor, titleOf } from "./names.ts";
import { type Page, pageName } from "./page.ts";
import { listPages } from "./page-sql.ts";
import { namedPages, requirePage, resolveLinks } from "./read.ts";
import { hunksBetween } from "./rewrite.ts";
import { parseTide } from "./tide.ts";
import { isUnder, requireVault, vaultsOf } from "./vaults.ts";

export interface LintReport {
  pages: number;
  findings: { rule: Rule; page: string; line: number; message: string; fixable: boolean; fixed: boolean }[];
  fixed: number;
}

export interface LintScope {
  page?: string;
  vault?: string;
  project?: string;
  rules?: Rule[];
  fix?: boolean;
}

async function inspect(context: Context, pages: Page[], chosen: Page[]): Promise<Finding[]> {
  const reachable = groupBy(await namedPages(context, {}), (page) => namesOf(page).map(keyOf));
  const origins = pages.map(({ origin }) => origin!);
  const versions = groupBy(await versionsOf(context.db, origins), ({ origin }) => [origin!]);
  const formerNames = (page: Page): string[] =>
    (versions.get(page.origin!) ?? []).map(({ source }) => titleOf(source!.replaceAll("\\", "/")));
  const findBrokenLinks = brokenLinkFinder(pages, formerNames);
  const findMentions = mentionFinder(pages);
  const findings = chosen.flatMap((page, done) => {
    context.progress({ unit: "files", done: done + 1, total: chosen.length });
    const links = resolveLinks(page, (name) => keysFor(name).flatMap((key) => reachable.get(key) ?? []));
    return [...findBadFormat(page), ...findBrokenLinks(page, links), ...findMentions(page, links)];
  });
  const wanted = new Set(chosen);
  return [...findDuplicates(pages).filter(({ page }) => wanted.has(page)), ...findings];
}

function mended({ text, vault, path }: Page, findings: Finding[]): PageEdit {
  if (findings.some(({ fix }) => fix === "archive"))
    return { vault, path: `Depth/${path}`, from: path, rewrite: { how: "keep" } };
  let result = text;
  let untouched = text.length;
  for (const { at, fix } of findings.toSorted((a, b) => b.at - a.at)) {
    if (typeof fix !== "object" || fix.end > untouched) continue;
    result = result.slice(0, at) + fix.text + result.slice(fix.end);
    untouched = at;
  }
  // A patch leaves alone what the indexed copy lacks: a redacted secret, or an edit made a moment ago.
  return { vault, path, rewrite: { how: "patch", hunks: hunksBetween(text, result) ?? [] } };
}

/** Checks the pages that the caller may see. Fixes go only where haima may write, and never into a timeline's entries. */
export async function lintPages(context: Context, scope: LintScope): Promise<LintReport> {
  const { db, caller, config } = context;
  await followVaults(context);
  const one = scope.page ? await requirePage(context, scope.page) : undefined;
  const project = (await projectToRead(context, scope.project)) ?? one?.project ?? undefined;
  const vault = scope.vault && requireVault(config, scope.vault).name;
  const listed = await listPages(db, caller, { copy: project ? { project, global: true } : {} });
  const pages = listed.map((page) => ({ ...page, text: page.text.replaceAll("\r\n", "\n") }));
  const chosen = pages.filter((page) =>
    one
      ? page.id === one.id
      : page.type !== "archive" && (!vault || page.vault === vault) && (!project || page.project === project),
  );
  const findings = (await inspect(context, pages, chosen)).filter(({ rule }) => scope.rules?.includes(rule) ?? true);
  const writable = new Map(vaultsOf(config).map(({ name, writable }) => [name, writable]));
  const isFixable = ({ page, at, fix, rule }: Finding): boolean =>
    fix !== undefined &&
    (writable.get(page.vault) ?? []).some((folder) => isUnder(page.path, folder)) &&
    (rule !== "broken-link" || at < page.text.length - parseTide(page.text).timeline.length);
  const fixable = new Set(findings.filter(isFixable));
  const fixed = new Set<Finding>();
  for (const own of scope.fix ? groupBy([...fixable], ({ page }) => [page.id]).values() : []) {
    try {
      const { outcome } = await editPage(context, mended(own[0]!.page, own));
      if (outcome !== "unchanged") for (const finding of own) fixed.add(finding);
    } catch (error) {
      if (!(error instanceof HaimaError) || error.code.startsWith("STORE_")) throw error;
    }
  }
  return {
    pages: chosen.length,
    fixed: fixed.size,
    findings: findings.map((finding) => {
      const { rule, page, at, message } = finding;
      return {
        rule,
        page: pageName(page),
        line: lineAt(page.text, at),
        message,
        fixable: fixable.has(finding),
        fixed: fixed.has(finding),
      };
    }),
  };
}
