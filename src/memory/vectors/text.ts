import { CODE_BLOCK } from "../../base/text/passages.ts";
import { proseShare } from "../../base/text/prose.ts";
import type { StoredPassage } from "../memories/passages.ts";

const LEAST_PROSE = 0.3;
const SHORT = 120;

/** Commands, and the files and logs that a conversation quotes, are most of its bulk, and are asked for by their exact words. */
export function isWorthEmbedding({ text, heading, memory }: StoredPassage): boolean {
  if (memory.kind !== "message") return memory.kind !== "step";
  return heading !== CODE_BLOCK && (text.length < SHORT || proseShare(text) >= LEAST_PROSE);
}

/** What a model reads: the passage, and who said it or what it stands under. A file's name would be noise. */
export function embeddedText({ text, heading, memory: { speaker } }: StoredPassage): string {
  const body = text.trim();
  if (speaker) return `${speaker}: ${body}`;
  return heading && !body.startsWith("#") ? `${heading}\n${body}` : body;
}
