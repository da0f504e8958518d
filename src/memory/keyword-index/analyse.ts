import type { Category } from "../../base/text/classify.ts";
import { classify } from "../../base/text/classify.ts";
import { cutMarkdown, cutMessage, cutPlain, type Passage } from "../../base/text/passages.ts";
import { buildSegment, type Indexed, PASSAGES_A_BUILD } from "./build.ts";
import { mergeSegments, mergeSlices, type PlacedSegment } from "./merge.ts";
import type { Segment } from "./segment.ts";

export interface Unanalysed extends Indexed {
  source: string | null;
  text: string;
  passages?: Passage[];
}

export interface Analysis {
  memories: { passages: Passage[]; topic: string; category: Category }[];
  segment: Segment;
}

/** In source code and data files, `#` starts a comment and not a heading. */
const MARKDOWN_SOURCES =
  /(?:\.(?:md|markdown|mdx|txt|pdf|docx|pptx|xlsx|xlsm|x?html?|epub|csv|tsv|ipynb|zip|eml|mbox)|[/\\][^./\\]*)$/i;

function analyse(memories: Unanalysed[]): Analysis {
  const analysed = memories.map(({ kind, source, text, passages }) => {
    const isMarkdown = kind === "page" || (kind === "document" && (!source || MARKDOWN_SOURCES.test(source)));
    const cut = isMarkdown ? cutMarkdown : kind === "message" ? cutMessage : cutPlain;
    return { passages: passages ?? cut(text), ...classify(text) };
  });
  const passages = memories.flatMap((memory, index) =>
    analysed[index]!.passages.map(({ start, end, heading }) => ({
      text: memory.text.slice(start, end),
      heading,
      memory,
    })),
  );
  const parts: PlacedSegment[] = [];
  for (let base = 0; base === 0 || base < passages.length; base += PASSAGES_A_BUILD) {
    parts.push({ ...buildSegment(passages.slice(base, base + PASSAGES_A_BUILD)), base });
  }
  return { memories: analysed, segment: mergeSegments(parts) };
}

/** The pure, heavy steps of indexing, which run on either thread. */
export const STEPS = { analyse, build: buildSegment, merge: mergeSegments, slice: mergeSlices };
