import { normalise, scanTerms } from "./analyser.ts";

/** What a passage must hold. `any` is also adjacency: `a b` needs either, and ranks both higher. */
export type Condition =
  | { kind: "phrase"; text: string; sequence: string; quoted: boolean }
  | { kind: "not"; part: Condition }
  | { kind: "all" | "any"; parts: Condition[] };

const MOST_TOKENS = 40;
const MOST_LOOSE_WORDS = 4;
const TOKENS = /["“]([^"“”]*)["”]|[()]|[^\s()"“”]+/g;
const OPERATORS = new Set(["AND", "OR", "NOT"]);

class NotSyntax extends Error {}

function join(kind: "all" | "any", parts: Condition[]): Condition {
  if (parts.length === 0) throw new NotSyntax();
  return parts.length === 1 ? parts[0]! : { kind, parts };
}

/** OR binds loosest, then AND; NOT takes the next word, phrase or bracket. */
function parse(tokens: string[]): Condition {
  const accept = (token: string): boolean => tokens[0] === token && tokens.shift() !== undefined;
  const list = (operator: string, part: () => Condition): Condition[] => {
    const parts = [part()];
    while (accept(operator)) parts.push(part());
    return parts;
  };
  const either = (): Condition => join("any", list("OR", both));
  const both = (): Condition => join("all", list("AND", adjacent));
  const adjacent = (): Condition => {
    const required: Condition[] = [];
    const loose: Condition[] = [];
    while (tokens.length > 0 && !["AND", "OR", ")"].includes(tokens[0]!)) {
      const part = single();
      (part.kind === "phrase" && !part.quoted ? loose : required).push(part);
    }
    const needsLoose = loose.length > 0 && required.every((part) => part.kind === "not");
    return join("all", needsLoose ? [join("any", loose), ...required] : required);
  };
  const single = (): Condition => {
    if (accept("NOT")) return { kind: "not", part: single() };
    if (accept("(")) {
      const inner = either();
      if (!accept(")")) throw new NotSyntax();
      return inner;
    }
    const text = tokens.shift() ?? "";
    const sequence = sequenceOf(text);
    if (sequence === " " || OPERATORS.has(text)) throw new NotSyntax();
    return { kind: "phrase", text, sequence, quoted: /^["“]/.test(text) };
  };
  const condition = either();
  if (tokens.length > 0) throw new NotSyntax();
  return condition;
}

/** A question, or more than a few words in a row outside quotes, is prose whatever it holds. */
function isProse(tokens: string[]): boolean {
  let words = 0;
  for (const token of tokens) {
    if (OPERATORS.has(token)) words = 0;
    if (OPERATORS.has(token) || /^["“()]/.test(token)) continue;
    if (/[?？。]/.test(token)) return true;
    scanTerms(normalise(token), (_term, kind) => {
      words += kind === "character" ? 0.5 : 0;
    });
    words += /^[!-~]/.test(token) ? 1 : 0;
    if (words > MOST_LOOSE_WORDS) return true;
  }
  return false;
}

/** A bare NOT names nothing to look for. */
function isSearchable(condition: Condition): boolean {
  if (condition.kind === "phrase" || condition.kind === "not") return condition.kind === "phrase";
  return condition.kind === "all" ? condition.parts.some(isSearchable) : condition.parts.every(isSearchable);
}

/** Undefined for plain words, prose and anything malformed, all of which are searched as they stand. */
export function parseCondition(query: string): Condition | undefined {
  const tokens = query.match(TOKENS) ?? [];
  const hasSyntax = tokens.some((token) => OPERATORS.has(token) || /^["“]/.test(token));
  // Several lines are a pasted text, whose quotation marks are not the asker's.
  if (!hasSyntax || query.trim().includes("\n") || tokens.length > MOST_TOKENS || isProse(tokens)) return undefined;
  try {
    const condition = parse([...tokens]);
    return isSearchable(condition) ? condition : undefined;
  } catch (error) {
    if (error instanceof NotSyntax) return undefined;
    throw error;
  }
}

/** The terms of a text's words and characters in order, as a string in which a phrase is a substring. */
export function sequenceOf(text: string): string {
  const normalised = normalise(text);
  let sequence = " ";
  let covered = 0;
  let wasCharacter = false;
  scanTerms(normalised, (term, kind, start, end) => {
    if (kind === "pair" || start < covered) return;
    // 很快，取消 does not hold 快取, while blue-green does hold "blue green".
    const isBroken =
      wasCharacter && kind === "character" && start > covered && normalised.slice(covered, start).trim() !== "";
    sequence += `${isBroken ? "- " : ""}${term} `;
    covered = end;
    wasCharacter = kind === "character";
  });
  return sequence;
}

export function holds(condition: Condition, sequence: string): boolean {
  if (condition.kind === "phrase") return sequence.includes(condition.sequence);
  if (condition.kind === "not") return !holds(condition.part, sequence);
  return condition.parts[condition.kind === "all" ? "every" : "some"]((part) => holds(part, sequence));
}

/** The words and phrases that are not under a NOT. */
export function wantedBy(condition: Condition, negated = false): string[] {
  if (condition.kind === "phrase") return negated ? [] : [condition.text];
  if (condition.kind === "not") return wantedBy(condition.part, !negated);
  return condition.parts.flatMap((part) => wantedBy(part, negated));
}
