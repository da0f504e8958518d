import { oneLine } from "./inert.ts";
import { fitTokens } from "./tokens.ts";

/** The start of a text on one line, with an ellipsis where it was cut. */
export function shorten(text: string, tokens: number): string {
  const start = fitTokens(text, tokens);
  return oneLine(start) + (start.length < text.trimEnd().length ? "…" : "");
}
