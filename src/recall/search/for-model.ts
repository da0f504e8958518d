import { cleanText } from "../../base/text/clean.ts";
import type { Talk } from "../../base/text/talk.ts";

/** A query as a model gets it: without secrets and, if it is too long, the start of a text or the end of a conversation. */
export async function forModel({ text, talk }: { text: string; talk?: Talk }, longest: number): Promise<string> {
  const { text: clean } = await cleanText(talk?.said ?? text);
  return talk ? clean.slice(-longest) : clean.slice(0, longest);
}
