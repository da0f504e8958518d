import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { derivedId } from "../../base/ids.ts";
import { oneLine } from "../../base/text/inert.ts";
import type { Memory } from "../../memory/memories/memory.ts";
import { decode, undamaged } from "../../outside/sources/decode.ts";
import type { ExportRecord } from "./format.ts";
import { HEADER, jsonLine, type Placed, placed } from "./json-lines.ts";

const MANIFEST = "haima-export.md";
const MEMORIES = "memories";
const NAME_CHARACTERS = 32;
const MARK = "<!-- haima ";
const RECORD_LINE = /^<!-- haima (\{.*\}) -->[ \t]*\r?$/;

/** Valid on every system, at most 140 bytes, and distinct for each `identity` even where letter case is ignored. */
export function portableName(title: string, identity: string): string {
  const words = title
    .slice(0, 1_000)
    .normalize("NFC")
    .replace(/[^\p{L}\p{N}\p{M}]+/gu, " ")
    .trim();
  const start = [...words].slice(0, NAME_CHARACTERS).join("").trim().replaceAll(" ", "-");
  return [start, derivedId("", identity).slice(0, 10)].filter(Boolean).join("-");
}

function fileOf(record: ExportRecord): string {
  if (record.type !== "memory") return `${record.type}.md`;
  const { id, kind, project, conversation, conversation_title, title, source, text } = record as unknown as Memory & {
    conversation_title?: string;
  };
  const folder = project ? portableName(project.split(/[/\\]/).slice(-2).join(" "), project) : "global";
  const name = conversation
    ? portableName(conversation_title ?? "", conversation)
    : portableName(title ?? (source ? basename(source) : text), id);
  return join(MEMORIES, folder, conversation ? "conversation" : kind, `${name}.md`);
}

function headingOf(record: ExportRecord): string {
  const { type, title, speaker, agent, time, state, name, subject, predicate, object, digest } = record;
  const parts = [
    title,
    name,
    record.path,
    subject,
    predicate,
    object,
    speaker ?? agent,
    time,
    state !== "active" && state,
  ];
  const words = oneLine(parts.filter((part) => typeof part === "string").join(" · ") || String(digest ?? type));
  return `### ${words.replace(/[\\`*_<>[\]]/g, "\\$&")}`;
}

/** A comment that holds the fields, a heading for people, and the text as it is. */
function blockOf({ text, ...fields }: ExportRecord): string {
  const comment = `${MARK}${jsonLine(fields).replaceAll(">", "\\u003e").replaceAll("<", "\\u003c")} -->`;
  const body = typeof text === "string" ? `${text.replace(/(?<=^|\n)\\*<!-- haima /g, "\\$&")}\n\n` : "";
  return `${comment}\n${headingOf(fields)}\n\n${body}`;
}

/** A file for each conversation, each other memory, and each other type of record. */
export async function writeMarkdown(folder: string, pages: AsyncIterable<ExportRecord[]>): Promise<void> {
  const append = (name: string, text: string): void => {
    mkdirSync(dirname(join(folder, name)), { recursive: true, mode: 0o700 });
    appendFileSync(join(folder, name), text, { mode: 0o600 });
  };
  append(MANIFEST, blockOf(HEADER));
  for await (const records of pages) {
    const files = new Map<string, string>();
    for (const record of records) {
      const name = fileOf(record);
      files.set(name, (files.get(name) ?? "") + blockOf(record));
    }
    for (const [name, text] of files) append(name, text);
  }
  append(MANIFEST, blockOf({ type: "end" }));
}

function* recordsIn(path: string): Iterable<Placed> {
  const bytes = readFileSync(path);
  let contents = undamaged(decode(bytes, "utf-8"), bytes);
  if (/^[^\n]*\r\n/.test(contents)) contents = contents.replaceAll("\r\n", "\n");
  let line = 1;
  for (const block of contents.split(/(?<=\n)(?=<!-- haima )/)) {
    const [comment, ...lines] = block.split("\n");
    const where = `Line ${line} of ${path}`;
    line += lines.length;
    if (!comment!.startsWith(MARK)) continue;
    const entry = placed(RECORD_LINE.exec(comment!)?.[1] ?? "", where);
    // A formatter may put an empty line above the heading, or trim the file's end.
    const body = lines.join("\n").replace(/^\n*### [^\n]*\n{0,2}/, "");
    if (body) entry.record.text = body.replace(/\n{1,2}$/, "").replace(/(?<=^|\n)\\(?=\\*<!-- haima )/g, "");
    yield entry;
  }
}

function* filesUnder(folder: string): Iterable<string> {
  for (const entry of readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    if (entry.name.startsWith(".")) continue;
    if (entry.isDirectory()) yield* filesUnder(join(folder, entry.name));
    else if (entry.isFile() && entry.name.endsWith(".md")) yield join(folder, entry.name);
  }
}

/** An export's folder, or one file of it. */
export function isMarkdownExport(path: string): boolean {
  if (statSync(path).isDirectory()) return existsSync(join(path, MANIFEST));
  return path.endsWith(".md") && readFileSync(path).subarray(0, 20).includes(MARK);
}

/** Type by type, in the order given. */
export async function* readMarkdown(path: string, types: string[]): AsyncIterable<Placed> {
  if (!statSync(path).isDirectory()) return yield* recordsIn(path);
  const rank = (file: string): number =>
    dirname(file) === path ? types.indexOf(basename(file, ".md")) : types.indexOf("memory");
  for (const file of [...filesUnder(path)].sort((a, b) => rank(a) - rank(b))) yield* recordsIn(file);
}
