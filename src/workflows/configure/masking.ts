import { isAlias, isNode, parseDocument } from "yaml";
import { settingKeys } from "../../store/settings/settings.ts";

const PLACEHOLDER = /\(hidden-(\d+)\)/g;

export interface Masked {
  text: string;
  /** The source text behind each placeholder. */
  secrets: string[];
}

/** Where secret settings stand, also those that are commented out or in a file that no longer parses. */
function secretRanges(text: string): [start: number, end: number][] {
  const keys = settingKeys().filter(({ secret }) => secret);
  const document = parseDocument(text);
  const ranges = keys.flatMap(({ path }): [number, number][] => {
    const found = document.getIn(path, true);
    const node = isAlias(found) ? found.resolve(document) : found;
    if (!isNode(node) || !node.range) return [];
    const [start, end] = node.range;
    return [[start, start + text.slice(start, end).trimEnd().length]];
  });
  const labelled = new RegExp(
    `\\b(?:${keys.map(({ path }) => path.at(-1)).join("|")}): +([^\\s,}&*|>][^\\s,}]*)`,
    "dg",
  );
  for (const match of text.matchAll(labelled)) ranges.push(match.indices![1]!);
  return ranges.filter(([start, end]) => end > start).sort((a, b) => a[0] - b[0] || b[1] - a[1]);
}

/** Replaces each secret by a placeholder, and leaves every other byte as it is. */
export function mask(source: string): Masked {
  const masked: Masked = { text: "", secrets: [] };
  let copied = 0;
  for (const [start, end] of secretRanges(source)) {
    if (start < copied) continue;
    masked.text += `${source.slice(copied, start)}(hidden-${masked.secrets.push(source.slice(start, end))})`;
    copied = end;
  }
  return { ...masked, text: masked.text + source.slice(copied) };
}

/** Undefined when a placeholder has no secret, or was moved to where its secret would be shown. */
export function unmask(edited: string, secrets: string[]): string | undefined {
  const ranges = secretRanges(edited);
  for (const { 1: number, index } of edited.matchAll(PLACEHOLDER)) {
    if (!secrets[Number(number) - 1] || !ranges.some(([start]) => start === index)) return undefined;
  }
  return edited.replace(PLACEHOLDER, (_whole, number) => secrets[Number(number) - 1]!);
}
