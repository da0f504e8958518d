import { oneLine } from "./inert.ts";
import { fitTokens } from "./tokens.ts";

/** The start of a text on one line, with an ellipsis where it was cut. */
export function shorten(text: string, tokens: number): string {
  const start = fitTokens(text, tokens);
  return oneLine(start) + (start.length < text.trimEnd().length ? "…" : "");
}

/** A title, a speaker or a tag, which every result repeats, and so must stay short. */
export function cutLabel(label: string, longest = 1_000): string {
  return label.length > longest ? `${label.slice(0, longest - 1).replace(/[\ud800-\udbff]$/, "")}…` : label;
}
