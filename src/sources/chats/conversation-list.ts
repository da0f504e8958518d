import { basename } from "node:path";
import { noMessages, Skips } from "../conversation.ts";
import { isObject, type JsonObject, tryJson } from "../json.ts";
import { jsonItems } from "../json-items.ts";
import type { SourceRecord } from "../records.ts";
import { Resume } from "../resume.ts";
import type { ReadOptions, SourceFile } from "../source.ts";

const CURSOR_EVERY_CHARACTERS = 2_000_000;

/** The head of a JSON file, or nothing for any other file. */
export function jsonHead(file: SourceFile): string {
  return file.extension === ".json" || file.extension === "" || file.extension === ".txt"
    ? /^\s*[[{]/.test(file.headText())
      ? file.headText()
      : ""
    : "";
}

export function isEmptyExport(file: SourceFile): boolean {
  return /^conversations(?:-\d+)?\.json$/.test(basename(file.path)) && /^\s*\[\s*\]\s*$/.test(file.headText());
}

/** The ids from the root down to `leaf`. Stops at a cycle. */
export function branchTo(leaf: string | undefined, parentOf: (id: string) => string | undefined): string[] {
  const branch = new Set<string>();
  for (let id = leaf; id !== undefined && !branch.has(id); id = parentOf(id)) branch.add(id);
  return [...branch].reverse();
}

/** Streams an export that is an array of conversations, or one conversation saved alone, and can resume. */
export async function* readConversationList(
  file: SourceFile,
  options: ReadOptions,
  what: string,
  parse: (conversation: JsonObject, skips: Skips) => Iterable<SourceRecord>,
): AsyncIterable<SourceRecord> {
  const resume = new Resume(file, options);
  const skips = new Skips();
  const listed = /^\s*(?:\[|\{\s*"conversations"\s*:)/.test(file.headText());
  const items = listed
    ? jsonItems(file, options, (path) => path === "" || path === "conversations")
    : [{ json: await file.text() }];
  let [count, damaged, unsaved] = [0, 0, 0];
  let found = resume.done > 0;
  for await (const { json } of items) {
    if (++count <= resume.done) continue;
    const conversation = tryJson(json);
    if (!isObject(conversation)) damaged++;
    for (const record of isObject(conversation) ? parse(conversation, skips) : []) {
      found ||= record.kind === "conversation";
      yield record;
    }
    unsaved += json.length;
    if (found && unsaved > CURSOR_EVERY_CHARACTERS) {
      unsaved = 0;
      yield resume.after(count);
    }
  }
  if (damaged > 0) yield { kind: "warning", message: `${damaged} of ${count} conversations are not valid JSON.` };
  if (!found) throw noMessages(what);
  yield* skips.flush();
  yield resume.finished();
}
