import type { WAKE_UP_LAYERS } from "../runtime/settings/vault.ts";
import { inert, oneLine } from "../text/inert.ts";
import { countTokens, fitTokens } from "../text/tokens.ts";

export type Layer = (typeof WAKE_UP_LAYERS)[number] | "warning";

export interface Entry {
  text: string;
  /** An id for `get`. */
  source?: string;
  /** Shown beside the source, such as its date and author. */
  about?: string;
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

function lineOf({ layer, isQuoted }: Section, { text, source, about }: Entry, form: Form): Line {
  const shown = isQuoted ? shortened(inert(oneLine(text)), form.entryTokens) : inert(text);
  const label = [source, about].filter(Boolean).join(" ");
  const cited = isQuoted && label && (form.showsSources || shown.endsWith("…")) ? ` [${inert(oneLine(label))}]` : "";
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
export function compose(sections: Section[], form: Form): Line[] {
  const frame = (text: string): Line => ({ layer: "frame", text, source: null });
  const opening = [frame("<haima>"), frame(inert(form.preamble))];
  const closing = frame("</haima>");
  let left = [...opening, closing].reduce((rest, line) => rest - costOf(line, form), 1);
  const seen = new Set<string>();
  const isNew = ({ text }: Entry): boolean => !seen.has(oneLine(text)) && Boolean(seen.add(oneLine(text)));
  const parts = sections.map((section) => ({
    section,
    waiting: section.entries.filter((entry) => !section.isQuoted || isNew(entry)),
    lines: [] as Line[],
  }));
  const urgent = ["warning", "pointers"].flatMap((layer) => parts.filter(({ section }) => section.layer === layer));
  for (const isShared of [true, false]) {
    for (const { section, waiting, lines } of [...urgent, ...parts]) {
      const floor = isShared ? Math.max(0, left - section.share) : 0;
      while (waiting[0]) {
        const title: Line[] =
          lines.length === 0 && section.title ? [{ layer: "title", text: `${section.title}:`, source: null }] : [];
        const added = [...title, lineOf(section, waiting[0], form)];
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
