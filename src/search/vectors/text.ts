import type { StoredPassage } from "../../store/passages.ts";

/** What a model reads: the passage, and who said it or what it stands under. */
export function embeddedText({ text, heading, memory: { speaker, title } }: StoredPassage): string {
  const body = text.trim();
  if (speaker) return `${speaker}: ${body}`;
  const label = heading ?? title;
  return label && !body.startsWith("#") ? `${label}\n${body}` : body;
}
