import { countTokens } from "./tokens.ts";

/** `Mei: `, `<Mei>: `, `**User:** `, `[bot]：` and the like, at the start of a line. */
const LABEL = /^[ \t]*[<[*【]{0,2}(\p{L}[\p{L}\p{M}\d .'_-]{0,29})[>\]*】]{0,2}[:：](?!\/\/)\*{0,2}[ \t]*/gmu;
/** A shorter turn, such as "yes, go on", names no subject. */
const TOKENS_OF_A_SUBJECT = 8;

export interface Talk {
  /** Every turn, without its speaker. */
  said: string;
  /** The last turn, which is what is being talked about. */
  latest: string;
}

/** Agents often search with the talk so far. It must open with a speaker, and the speakers must take turns. */
export function talkIn(text: string): Talk | undefined {
  const labels = text.includes("\n") ? [...text.matchAll(LABEL)] : [];
  const speakers = new Set(labels.map(([, name]) => name));
  if (speakers.size < 2 || speakers.size === labels.length || text.slice(0, labels[0]!.index).trim()) return undefined;
  const turns = labels
    .map(({ 0: label, index }, at) => text.slice(index + label.length, labels[at + 1]?.index).trim())
    .map((turn) => turn.replace(/^["“「]([^"“”「」]*)["”」]$/, "$1"));
  const from = turns.findLastIndex((turn) => countTokens(turn) >= TOKENS_OF_A_SUBJECT);
  return from < 0 ? undefined : { said: turns.join("\n"), latest: turns.slice(from).join("\n") };
}
