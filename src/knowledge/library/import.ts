import { derivedId } from "../../base/ids.ts";
import { cleanText } from "../../base/text/clean.ts";
import { fold } from "../../base/text/fold.ts";
import { oneLine } from "../../base/text/inert.ts";
import type { Draft } from "../../memory/memories/memory.ts";
import { listHeads } from "../../memory/memories/sql.ts";
import { previewMemories, writeMemories } from "../../memory/memories/write.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import { admit } from "./admit.ts";
import { citationOf } from "./entries.ts";
import type { Wording } from "./entry.ts";
import { PAGE_NAMES, shorten, WIDEST } from "./format.ts";
import { faultOf } from "./gate.ts";
import { linesOf, readLine } from "./lines.ts";
import { publishLibrary } from "./publish.ts";
import { keepInCaps } from "./upkeep.ts";

export interface LibraryImport {
  /** Memories: one for each index line and each section of the notes. */
  added: number;
  unchanged: number;
  /** Index lines that stay searchable, but did not become entries. */
  rejected: { line: string; reason: string }[];
}

interface Section {
  page: string;
  heading: string;
  text: string;
}

function sectionsOf(page: string, text: string): Section[] {
  return text
    .split(/^(?=## )/m)
    .filter((section) => linesOf(section).length > 0)
    .map((section) => ({ page, heading: oneLine(/^## (.*)/.exec(section)?.[1] ?? ""), text: section.trim() }));
}

function draftOf(page: string, part: string, text: string, title?: string): Draft {
  return { kind: "document", text, title, source: page, project: null, origin: derivedId("", "library", page, part) };
}

/**
 * Takes in a library kept as files, by their paths under its root. All of its text is stored verbatim for search;
 * its index lines go through the gate, and then the caps apply.
 */
export async function importLibrary(
  context: Context,
  files: Record<string, string>,
  { dryRun = false }: { dryRun?: boolean } = {},
): Promise<LibraryImport> {
  const isIndex = (path: string): boolean => Object.values(PAGE_NAMES).includes(path);
  const pages = Object.entries(files).map(([path, text]) => [path.replaceAll("\\", "/"), text] as const);
  const sections = pages.flatMap(([path, text]) => (isIndex(path) ? [] : sectionsOf(path, text)));
  const lines = pages.flatMap(([path, text]) => (isIndex(path) ? linesOf(text).map((line) => ({ path, line })) : []));
  const namesakes = ({ page, heading }: Section, before: number): number =>
    sections.slice(0, before).filter((other) => other.page === page && other.heading === heading).length;
  const drafts = [
    ...sections.map((one, at) => draftOf(one.page, `${one.heading} ${namesakes(one, at)}`, one.text, one.heading)),
    ...lines.map(({ path, line }) => draftOf(path, line, line)),
  ];

  const rejected: LibraryImport["rejected"] = [];
  const candidates: { wording: Wording; line: string; drafts: number[] }[] = [];
  for (const [index, { path, line: given }] of lines.entries()) {
    const line = (await cleanText(given)).text;
    const { pointer, ...wording } = readLine(path, line);
    const at = sections.findIndex(
      ({ page, heading }) => page === pointer?.page && fold(heading).includes(fold(pointer.section)),
    );
    if (at < 0) {
      rejected.push({ line, reason: pointer ? "dangling pointer" : "bad format" });
      continue;
    }
    const details = linesOf((await cleanText(sections[at]!.text)).text).map((one) => one.replace(/^[-*+] /, ""));
    const full = { ...wording, text: shorten(`${wording.text}: ${details.join(" ")}`.slice(0, 1_000), WIDEST.text) };
    const isFit = wording.tier !== "principles" && !faultOf(full);
    candidates.push({ wording: isFit ? full : wording, line, drafts: [at, sections.length + index] });
  }

  const written = dryRun
    ? await previewMemories(context, drafts)
    : await writeMemories(context, drafts, {
        async alongside(tx, outcomes) {
          for (const { wording, line, drafts: own } of candidates) {
            const sources = (await listHeads(tx, EVERYTHING, { ids: own.map((at) => outcomes[at]!.id) })).map(
              citationOf,
            );
            const { accepted, reason } = await admit(context, tx, {
              ...wording,
              project: null,
              origin: "import",
              sources,
            });
            if (!accepted && reason !== "duplicate") rejected.push({ line, reason });
          }
          await keepInCaps(context, tx);
        },
      });
  if (!dryRun) await publishLibrary(context);
  const added = written.filter(({ outcome }) => outcome === "added").length;
  return { added, unchanged: written.length - added, rejected };
}
