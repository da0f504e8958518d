import { applyPatch, reversePatch, type StructuredPatchHunk, structuredPatch } from "diff";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { propertyText, splitFrontMatter, withFrontMatter } from "./front-matter.ts";
import { cutFrontMatter, withFenceClosed } from "./markdown.ts";
import { digestOf } from "./page.ts";
import { keepsTimeline, type TimelineEntry, withEntry, withTruth } from "./tide.ts";
import { relinked } from "./wikilinks.ts";

export type Hunks = StructuredPatchHunk[];

/** What to do to a page's text. It is plain data, so that it can wait in the queue. */
export type Rewrite =
  | { how: "create" | "append" | "replace" | "put"; text: string }
  | { how: "entry"; entry: TimelineEntry }
  | { how: "truth"; text: string; agent: string; entry: TimelineEntry }
  | { how: "patch"; hunks: Hunks; restores?: boolean /** The digest of a text that means no page. */; blank?: string }
  | { how: "relink"; targets: Record<string, string>; title?: [before: string, after: string] }
  | { how: "strike"; ids: string[] }
  | { how: "delete" | "keep" };

const DIFF_PATIENCE_MS = 2_000;
const NO_FILE = { oldFileName: "", newFileName: "", oldHeader: undefined, newHeader: undefined };

/** Changed lines without their context, so that a change can be undone whatever was added around it since. */
export function hunksBetween(before: string, after: string): Hunks | undefined {
  return structuredPatch("", "", before, after, undefined, undefined, { context: 0, timeout: DIFF_PATIENCE_MS })?.hunks;
}

export function reversed(hunks: Hunks): Hunks {
  return reversePatch({ ...NO_FILE, hunks }).hunks;
}

function conflict(cause: string, next: string): HaimaError {
  return new HaimaError("CONFLICT", cause, next);
}

function patched(text: string | null, { hunks, restores = false, blank }: Rewrite & { how: "patch" }): string | null {
  const result = (text === null) === restores && applyPatch(text ?? "", { ...NO_FILE, hunks });
  if (result === false) throw conflict(say("Those lines of the page have changed since."), say("Read it again."));
  return digestOf(result) === blank ? null : result;
}

export function citedIn(text: string): string[] {
  return text.match(/m[a-z\d]{15}(?![a-z\d])/g) ?? [];
}

/** Each line, with the details indented below it. */
export function blocksOf(text: string): string[] {
  return text.split(/(?<=\n)(?![ \t]|\r?\n[ \t])/);
}

/** Without the lines that cite these memories. */
export function struck(text: string, ids: string[]): string {
  if (ids.length === 0) return text;
  const wanted = new Set(ids);
  return blocksOf(text)
    .filter((block) => !citedIn(block).some((id) => wanted.has(id)))
    .join("");
}

/** A title that only repeated the file's name follows it. */
function retitled(text: string, [before, after]: [string, string] = ["", ""]): string {
  const { head, body } = cutFrontMatter(text);
  if (before === after || propertyText(splitFrontMatter(text).properties.title) !== before) return text;
  const line = withFrontMatter({ title: after }, "").split("\n")[1]!;
  return (
    head.replace(/^title:.*/m, () => line) +
    body.replace(/^\s*# .*/, (heading) =>
      heading.trim() === `# ${before}` ? heading.replace(before, () => after) : heading,
    )
  );
}

/** Null is no page. `start` is what a new page begins with. */
export function rewritten(text: string | null, rewrite: Rewrite, start: string | undefined): string | null {
  if (rewrite.how === "delete") return null;
  if (rewrite.how === "put") return rewrite.text;
  if (rewrite.how === "patch") return patched(text, rewrite);
  if (rewrite.how === "strike") return text && struck(text, rewrite.ids);
  if (rewrite.how === "create") {
    if (text !== null && text !== rewrite.text)
      throw conflict(say("That page exists."), say("Append to it, or choose another name."));
    return rewrite.text;
  }
  const base = text ?? start;
  if (base === undefined) throw new HaimaError("NOT_FOUND", "The page's file is gone.", "Run `haima vault sync`.");
  switch (rewrite.how) {
    case "append": {
      const closed = withFenceClosed(base);
      return `${closed}${closed.endsWith("\n") || !closed ? "" : "\n"}\n${rewrite.text}`;
    }
    case "relink":
      return retitled(relinked(base, rewrite.targets), rewrite.title);
    case "entry":
      return withEntry(base, rewrite.entry);
    case "truth":
      return withEntry(withTruth(base, rewrite.text, rewrite.entry.date, rewrite.agent), rewrite.entry);
    case "replace":
      if (keepsTimeline(base, rewrite.text)) return rewrite.text;
      throw conflict(
        say("A tide's timeline cannot be rewritten."),
        say("Set its current truth, or append a correction."),
      );
    default:
      return base;
  }
}
