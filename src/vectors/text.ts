import type { StoredPassage } from "../memories/passages.ts";

/** What a model reads: the passage, and who said it or what it stands under. A file's name would be noise. */
export function embeddedText({ text, heading, memory: { speaker } }: StoredPassage): string {
  const body = text.trim();
  if (speaker) return `${speaker}: ${body}`;
  return heading && !body.startsWith("#") ? `${heading}\n${body}` : body;
}
