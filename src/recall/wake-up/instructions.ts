import { readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { cue, plain } from "../../base/text/cues.ts";
import { parseQuery } from "../../base/text/query.ts";
import { sentencesOf } from "../../base/text/sentences.ts";
import { decode } from "../../outside/sources/decode.ts";

const FILES = ["CLAUDE.md", "AGENTS.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
const LARGEST = 200_000;
/** Of a line's words, in one sentence or line of the file. */
const LEAST_SHARED = 0.75;
const NEGATION = cue(
  "never|not|no(?!,)|\\w+n'?t(?<!ent|ant|int|unt|ont(?<!dont))|avoid|stop",
  "不[要再能可准用]|別|禁止|ないで|지 ?마",
);
/** How a rule is introduced, which a file words in its own way. */
const FRAMING = new RegExp(
  cue(
    "always|never|not|no|don'?t|must|should|make sure|ensure|from now on|going forward|remember|decided|agreed|just|only|every time",
    "以後|今後|一律|必須|應該|不要|禁止|決定|記住",
  ),
  "g",
);

function read(root: string, path: string): string {
  const file = statSync(path, { throwIfNoEntry: false });
  return file?.isFile() && file.size <= LARGEST && realpathSync.native(path).startsWith(root + sep)
    ? decode(readFileSync(path))
    : "";
}

/** With the files that they bring in by `@path`. */
function instructionsIn(root: string, directory: string): string {
  const paths = [...new Set([root, directory])].flatMap((folder) => FILES.map((name) => join(folder, name)));
  return paths
    .flatMap((path) => {
      const text = read(root, path);
      return [
        text,
        ...[...text.matchAll(/(?<!\S)@([\w./-]+\.md)\b/g)].map(([, other]) =>
          read(root, resolve(dirname(path), other!)),
        ),
      ];
    })
    .join("\n");
}

function wordsOf(text: string): Set<number> {
  const { terms } = parseQuery(
    plain(text)
      .replace(FRAMING, " ")
      .replace(/["*+-]/g, " "),
  );
  return new Set(terms.flatMap(({ term, isContent, kind }) => (isContent && kind !== "character" ? term : [])));
}

/** What follows a "not" is what is refused, so "pnpm, not npm" does not say "npm, not pnpm". */
function refusedIn(text: string): Set<number> {
  const clauses = plain(text).split(/[,;:，；。]| but | instead | (?=use )(?<!(?:n'?t|not|never) )/);
  return wordsOf(
    clauses.map((clause) => (NEGATION.test(clause) ? clause.slice(clause.search(NEGATION)) : "")).join(" "),
  );
}

/** A test of whether the repository's own instructions, which a host loads by itself, already say a line. */
export function isInInstructions(root: string, directory: string = root): (line: string) => boolean {
  const text = instructionsIn(root, directory);
  const said = [...new Set([...text.split("\n"), ...sentencesOf(text)])].map((whole) => ({
    whole,
    folded: plain(whole),
  }));
  return (line) => {
    const wanted = text.trim() ? [...wordsOf(line)] : [];
    if (wanted.length === 0) return false;
    // Most of a long file shares not even the start of a word with the line, and is spared the analysis.
    const starts =
      plain(line)
        .replace(FRAMING, " ")
        .match(/[a-z]{3}(?=[a-z]*)(?<![a-z]{4})|\P{ASCII}{2}/gu) ?? [];
    const refused = refusedIn(line);
    return said.some(({ whole, folded }) => {
      if (starts.filter((start) => folded.includes(start)).length * 2 < starts.length) return false;
      const [words, against] = [wordsOf(whole), refusedIn(whole)];
      const shared = wanted.filter((word) => words.has(word));
      return (
        shared.length >= LEAST_SHARED * wanted.length && shared.every((word) => refused.has(word) === against.has(word))
      );
    });
  };
}
