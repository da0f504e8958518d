import { basename } from "node:path";
import { noMessages, Skips } from "../conversation.ts";
import { Resume } from "../export-cursor.ts";
import { isObject, type JsonObject, objectOf, stringOf, timeOf, tryJson } from "../json.ts";
import { jsonItems } from "../json-items.ts";
import type { SourceRecord } from "../records.ts";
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

/** A plain field of an object near the start of a file that is too large to parse for it. */
export function fieldIn(file: SourceFile, owner: string, key: string): string | undefined {
  const head = file.headText();
  const start = head.search(new RegExp(`"${owner}"\\s*:\\s*\\{`));
  const value = new RegExp(`"${key}"\\s*:\\s*("(?:[^"\\\\]|\\\\.){0,500}"|\\d+)`).exec(head.slice(start))?.[1];
  return start < 0 ? undefined : stringOf(tryJson(value ?? ""));
}

export function namesItsBranch({ mapping, current_node }: JsonObject): boolean {
  return isObject(objectOf(mapping)[stringOf(current_node) ?? ""]);
}

/** The messages of a tree's current branch, or else of its newest, each with its node's id. */
export function currentNodes(conversation: JsonObject, timeKey: string, skips: Skips): [string, JsonObject][] {
  const mapping = objectOf(conversation.mapping);
  const ids = Object.keys(mapping);
  const parentOf = (id: string): string | undefined => stringOf(objectOf(mapping[id]).parent);
  const newestLeaf = (): string | undefined => {
    const parents = new Set(ids.map(parentOf));
    const leaves = ids.filter((id) => !parents.has(id));
    const time = (id: string): number => timeOf(objectOf(objectOf(mapping[id]).message)[timeKey]) ?? 0;
    return (leaves.length > 0 ? leaves : ids).toSorted((a, b) => time(a) - time(b)).at(-1);
  };
  const branch = branchTo(namesItsBranch(conversation) ? stringOf(conversation.current_node) : newestLeaf(), parentOf);
  if (ids.length > branch.length) skips.add("abandoned branch", ids.length - branch.length);
  return branch.flatMap((id) => {
    const { message } = objectOf(mapping[id]);
    return isObject(message) ? [[id, message] as [string, JsonObject]] : [];
  });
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
