import { oneLine } from "./inert.ts";

/** A full stop after one of these, after an initial or in an ellipsis ends nothing. */
const ABBREVIATION = String.raw`(?<![\w.])(?:[DM]rs?|Ms|Prof|St|Sr|Jr|No|Inc|Ltd|Co|Fig|[A-Z](?:\.[A-Z])*|[ap]\.m|[Ee]\.?g|[Ii]\.?e|vs|cf|approx|incl|resp)\.|\.\.`;
const SENTENCE_END = new RegExp(
  String.raw`(?<=[。！？])(?![」』”）)])|(?<=[.!?])(?<!${ABBREVIATION}|\betc\.(?= [a-z]))\s+|(?<=\b(?:[Oo]ption|[Pp]lan|[Aa]pproach) [A-Z]\.)\s+|\n+|\u3000+`,
);
const LIST_MARK = /^(?:[-*•] |・|\d+[.)](?: |$))/;

/** Each on one line, and without the mark of a list. */
export function sentencesOf(text: string): string[] {
  return text
    .split(SENTENCE_END)
    .map((sentence) => oneLine(sentence).replace(LIST_MARK, ""))
    .filter(Boolean);
}
