import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gunzipSync } from "node:zlib";

export interface Question {
  text: string;
  /** Ids of documents or messages. */
  relevant: string[];
  kind?: string;
  /** Phrases, of which one must reach the reader. */
  answer?: string[];
  also?: string[];
}

export interface Conversation {
  id: string;
  time: string;
  /** The speaker `tool` stands for a call, with its output as `text`. */
  messages: { id: string; speaker: string; text: string; tool?: string; input?: object; failed?: boolean }[];
}

export interface Need {
  at: string;
  kind: string;
  /** Phrases, of which one must have been handed over. */
  answer: string[];
}

/** The contents of one store, and the questions put to it. */
export interface Haystack {
  id?: string;
  documents?: { id: string; title?: string; text: string }[];
  conversations?: Conversation[];
  /** The prompts at which an earlier conversation was needed, and those at which none was. */
  moments?: Need[];
  quiet?: string[];
  /** The messages that are worth keeping, and those on which people would differ. */
  keep?: { message: string; gist: string }[];
  maybe?: string[];
  queries: Question[];
}

export interface Suite {
  name: string;
  haystacks: Haystack[];
}

/** A suite is JSON Lines, gzipped or not, with one haystack a line. */
export function readSuite(path: string): Suite {
  const bytes = readFileSync(path);
  const lines = (path.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString().trim().split("\n");
  return { name: basename(path).replace(/\.jsonl(\.gz)?$/, ""), haystacks: lines.map((line) => JSON.parse(line)) };
}

export function suitePaths(paths: string[]): string[] {
  const inside = (folder: string): string[] => readdirSync(folder).filter((name) => /\.jsonl(\.gz)?$/.test(name));
  return paths.flatMap((path) => (statSync(path).isDirectory() ? inside(path).map((name) => join(path, name)) : path));
}

/** As a user would have them: a Markdown file a document, and a JSON Lines file a conversation. Returns their bytes. */
export function writeHaystack(
  { documents = [], conversations = [] }: Omit<Haystack, "queries">,
  folder: string,
): number {
  mkdirSync(folder, { recursive: true });
  let bytes = 0;
  const write = (name: string, contents: string): void => {
    writeFileSync(join(folder, name), contents);
    bytes += Buffer.byteLength(contents);
  };
  for (const { id, title, text } of documents) write(`${id}.md`, `${title ? `# ${title}\n\n` : ""}${text}\n`);
  for (const { id, time, messages } of conversations) {
    write(
      `${id}.jsonl`,
      messages
        .map(({ speaker, text }) => `${JSON.stringify({ role: speaker, content: text, timestamp: time })}\n`)
        .join(""),
    );
  }
  return bytes;
}
