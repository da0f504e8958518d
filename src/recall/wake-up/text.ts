import { inert, oneLine } from "../../base/text/inert.ts";
import { countTokens, fitTokens } from "../../base/text/tokens.ts";
import type { WAKE_UP_LAYERS } from "../../store/settings/sections/vault.ts";

export type Layer = (typeof WAKE_UP_LAYERS)[number] | "warning";

export interface Entry {
  text: string;
  /** An id for `get`. */
  source?: string;
  /** Shown beside the source, such as its date and author. */
  about?: string;
  /** What it says, without our words around that. */
  gist?: string;
  /** For a pointer: the same in fewer words. */
  short?: string;
}

export interface Section {
  layer: Layer;
  title?: string;
  entries: Entry[];
  /** Stored text is quoted, one entry a line. Our own and the user's identity are not. */
  isQuoted: boolean;
  /** The part of the budget that it may take before later sections have had theirs. */
  share: number;
}

export interface Line {
  layer: Layer | "frame" | "title";
  text: string;
  source: string | null;
}

export interface Form {
  budget: number;
  /** The most tokens of one entry. */
  entryTokens: number;
  showsSources: boolean;
  preamble: string;
}

/** Hosts cut injected text at about 10,000 characters or bytes. */
const MOST_BYTES = 8_990;

function shortened(text: string, tokens: number): string {
  const start = fitTokens(text, tokens);
  return start === text ? text : `${start.trimEnd()}…`;
}

/** How much of the frame there is around the content. */
interface Style {
  ids: boolean;
  titles: boolean;
  pointers: "text" | "short" | undefined;
}

/** The fullest first. */
const STYLES: Style[] = [
  { ids: true, titles: true, pointers: "text" },
  { ids: true, titles: true, pointers: "short" },
  { ids: false, titles: true, pointers: "text" },
  { ids: false, titles: true, pointers: "short" },
  { ids: false, titles: true, pointers: undefined },
  { ids: false, titles: false, pointers: "short" },
  { ids: false, titles: false, pointers: undefined },
];
const FRAME_SHARE = 0.2;
/** Tokens are estimated high for CJK prose and low for ids, so a frame with extras needs a margin. */
const FULL_FRAME_SHARE = 0.13;
const FRAME_LAYERS: Line["layer"][] = ["frame", "title", "pointers"];

/** A line always has its date. One that was cut always has its id too, which leads to the rest. */
function lineOf({ layer, isQuoted }: Section, { text, source, about }: Entry, form: Form, style: Style): Line {
  const shown = isQuoted ? shortened(inert(oneLine(text)), form.entryTokens) : inert(text);
  const hasId = (style.ids && form.showsSources) || shown.endsWith("…");
  const label = [hasId && source, about].filter(Boolean).join(" ");
  const cited = isQuoted && label ? ` [${inert(oneLine(label))}]` : "";
  return { layer, text: isQuoted ? `> ${shown}${cited}` : shown, source: source ?? null };
}

/** The fraction of the whole that a line takes, in tokens or in bytes, whichever is more. */
function costOf({ text }: Line, { budget }: Form): number {
  return Math.max((countTokens(text) + 1) / budget, (Buffer.byteLength(text) + 1) / MOST_BYTES);
}

/**
 * Fills the frame, cutting only between entries. Each section first takes its share, so that a long one cannot crowd
 * out the rest; then what is left goes to them in order. An entry is shown once, in the first section that has it.
 */
function fill(sections: Section[], form: Form, style: Style): Line[] {
  const frame = (text: string): Line => ({ layer: "frame", text, source: null });
  const opening = [frame("<haima>"), frame(inert(form.preamble))];
  const closing = frame("</haima>");
  let left = [...opening, closing].reduce((rest, line) => rest - costOf(line, form), 1);
  const seen = new Set<string>();
  const isNew = ({ text }: Entry): boolean => !seen.has(oneLine(text)) && Boolean(seen.add(oneLine(text)));
  const parts = sections.map((section) => ({
    section,
    waiting:
      section.layer === "pointers"
        ? section.entries.flatMap((entry) => (style.pointers ? { text: entry[style.pointers] ?? entry.text } : []))
        : section.entries.filter((entry) => !section.isQuoted || isNew(entry)),
    lines: [] as Line[],
  }));
  const urgent = ["warning", "pointers"].flatMap((layer) => parts.filter(({ section }) => section.layer === layer));
  for (const isShared of [true, false]) {
    for (const { section, waiting, lines } of [...urgent, ...parts]) {
      const floor = isShared ? Math.max(0, left - section.share) : 0;
      while (waiting[0]) {
        const title: Line[] =
          lines.length === 0 && style.titles && section.title
            ? [{ layer: "title", text: `${section.title}:`, source: null }]
            : [];
        const added = [...title, lineOf(section, waiting[0], form, style)];
        const cost = added.reduce((sum, line) => sum + costOf(line, form), 0);
        if (left - cost < (lines.length === 0 ? 0 : floor)) break;
        left -= cost;
        lines.push(...added);
        waiting.shift();
      }
    }
  }
  return [...opening, ...parts.flatMap(({ lines }) => lines), closing];
}

/** What is not content: the tags, the preamble, titles, pointers, and the ids of whole lines. */
function isMostlyContent(lines: Line[], share: number): boolean {
  const frameOf = ({ layer, text, source }: Line): string =>
    FRAME_LAYERS.includes(layer)
      ? `${text}\n`
      : source && text.includes(source) && !text.includes(`… [${source}`)
        ? source
        : "";
  return countTokens(lines.map(frameOf).join("")) <= share * countTokens(lines.map(({ text }) => text).join("\n"));
}

/**
 * The lines of a wake-up, with the fullest frame that takes at most a fifth of it. One too small for even its tags to
 * fit a fifth keeps the whole frame: it costs little, and a new store has most need of the pointers.
 */
export function compose(sections: Section[], form: Form): Line[] {
  // A title keeps an old request from reading like a rule. A brief wake-up needs its pointer more.
  for (const style of STYLES.filter(({ titles, pointers }) => form.showsSources || pointers || !titles)) {
    const lines = fill(sections, form, style);
    if (isMostlyContent(lines, style.ids || style.pointers === "text" ? FULL_FRAME_SHARE : FRAME_SHARE)) return lines;
  }
  return fill(sections, form, STYLES[0]!);
}
