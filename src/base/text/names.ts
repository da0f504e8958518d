import { hashOf } from "./analyser.ts";
import { fold } from "./fold.ts";

const CJK = String.raw`\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}ー`;
const SPACE_BY_CJK = new RegExp(`(?<=[${CJK}]) | (?=[${CJK}])`, "gu");
const UNIT = new RegExp(String.raw`[${CJK}]|(?:(?![${CJK}])[\p{L}\p{N}\p{M}])+|\S`, "gu");
const UNSPACED = new RegExp(`^[${CJK}]`, "u");

/** What the spellings of one entity or predicate share, whatever their script, case, width and spacing. */
export function nameKey(name: string): string {
  const key = fold(name)
    .replace(/['’]/g, "")
    .replace(/[\s_]+/g, " ")
    .replace(SPACE_BY_CJK, "")
    .trim();
  return key || name;
}

export interface NameStarts {
  /** Where in the text a name could begin, by the hash of its first word or first two characters. */
  starts: [hash: number, offset: number][];
  /** Where one could end. */
  ends: Set<number>;
}

/** Takes the result of `nameKey`. A key's own first start is how it is indexed. */
export function startsOf(key: string): NameStarts {
  const starts: NameStarts["starts"] = [];
  const ends = new Set<number>();
  for (const { 0: unit, index } of key.matchAll(UNIT)) {
    starts.push([hashOf(UNSPACED.test(unit) ? key.slice(index, index + 2) : unit), index]);
    ends.add(index + unit.length);
  }
  return { starts, ends };
}
