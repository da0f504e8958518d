import { arrayOf, type JsonObject, objectOf, objectsOf, stringOf, tryJson } from "./json.ts";
import type { Commit, Todo, Work } from "./work-shape.ts";

export type { Todo, Work };

/** A call of a tool, under the name and with the arguments that its host gave it. */
export interface ToolCall {
  name: string;
  /** An object, or its JSON, or a patch. */
  input: unknown;
  output?: string;
  failed?: boolean;
  /** A command's exit code, where the host gives it apart from the output. */
  exit?: number;
  time?: number;
  /** Tells it from other calls with its id, where a fork does not keep its time. */
  scope?: string | number;
}

// Hosts name their tools alike, so names are compared without case, separators or a namespace.
const EDITS =
  /^(?:(?:multi|notebook)?edit|write|create|replace|(?:write|edit|create|delete)(?:to)?file|replace(?:string)?infile|searchreplace|strreplace(?:basededittool|editor)?|applydiff)$/;
const SHELLS =
  /^(?:bash|powershell|pwsh|(?:local)?shell|exec|(?:shell|exec|execute|run|runshell)command|run(?:in)?terminal(?:cmd)?)$/;
const LISTS = /^(?:todowrite|writetodos|updateplan|updatetodos?|(?:manage|update)todolist)$/;
const PATH_FIELDS = ["file_path", "filePath", "notebook_path", "target_file", "path"];
const PATCHED = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;
const COMMITS = /\bgit\b[^\n|;&]{0,200}\s(?:commit|cherry-pick|revert)\b/;
/** As git prints it: `[main (root-commit) 1a2b3c4] Subject`. */
const COMMITTED = /^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] (.+)$/gm;
const SWITCHED = /^Switched to (?:a new )?branch '(.+)'/m;
const COMMIT_MESSAGE =
  /\bcommit\b[^\n|;&]{0,200}?\s(?:-[a-z]*m|--message)[ =]?(?:"\$\(cat <<-?['"]?\w+['"]?\s+(.+)|"([^"\n]+)|'([^'\n]+))/;

function stateOf(status: unknown): Todo["state"] {
  const word = stringOf(status)?.toLowerCase();
  if (!word) return undefined;
  if (/^(?:completed?|done)$/.test(word)) return "done";
  if (/^(?:cancell?ed|deleted)$/.test(word)) return "dropped";
  return /progress/.test(word) ? "started" : "open";
}

function todoOf(item: JsonObject): Todo {
  const text = stringOf(item.content ?? item.step ?? item.subject ?? item.title ?? item.text ?? item.description);
  return { id: stringOf(item.id), text, state: stateOf(item.status) ?? "open" };
}

function patchedFiles(patch: string): string[] {
  return [...patch.matchAll(PATCHED)].map(([, path]) => path!.trim());
}

export const commitSubjectOf = (command: string): string | undefined =>
  COMMIT_MESSAGE.exec(command)?.slice(1).find(Boolean);

function commitsOf(command: string, { output, failed }: ToolCall): Commit[] {
  if (!COMMITS.test(command) || output === undefined) return [];
  const printed = [...output.matchAll(COMMITTED)].map(([, hash, subject]) => ({ hash, subject: subject!.trim() }));
  if (printed.length > 0 || failed || !/\bcommit\b[^\n|;&]{0,200}\s(?:-[a-z]*q|--quiet)/.test(command)) return printed;
  const subject = commitSubjectOf(command);
  return subject ? [{ subject }] : [];
}

function nameOf({ name }: ToolCall): string {
  return name.replace(/^.*\.|[_-]/g, "").toLowerCase();
}

function inputOf({ input }: ToolCall): JsonObject {
  return objectOf(typeof input === "string" ? tryJson(input) : input);
}

/** A list of arguments as it would be typed. One that only starts a shell is that shell's script. */
function commandLine(words: string[]): string {
  if (words.length <= 4 && /^-(?:l?c|Command)$/i.test(words.at(-2) ?? "") && /sh(?:ell)?(?:\.exe)?$/.test(words[0]!))
    return words.at(-1)!;
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}

/** What a call of a shell runs. Some hosts edit files through it, with a patch that is no command. */
export function commandOf(call: ToolCall): { command: string; description?: string; isPatch: boolean } | undefined {
  if (!SHELLS.test(nameOf(call))) return undefined;
  const input = inputOf(call);
  const given = input.command ?? input.cmd;
  const command = stringOf(given) ?? commandLine(arrayOf(given).flatMap((word) => stringOf(word) ?? []));
  const description = stringOf(input.description ?? input.explanation ?? input.justification);
  return command.trim() ? { command, description, isPatch: /^\s*apply_?patch\b/.test(command) } : undefined;
}

function deedsOf(call: ToolCall): Work {
  const [name, input] = [nameOf(call), inputOf(call)];
  const command = commandOf(call)?.command;
  if (command) {
    const files = !call.failed && command.includes("apply_patch") ? patchedFiles(command) : [];
    const branch = /\b(?:checkout|switch)\b/.test(command) ? SWITCHED.exec(call.output ?? "")?.[1] : undefined;
    return { branch, files, commits: commitsOf(command, call) };
  }
  // A list says what the agent meant to do, even where its host would not keep it.
  if (LISTS.test(name)) {
    const list = input.todos ?? input.plan ?? input.todoList;
    if (!Array.isArray(list)) return {};
    const items = objectsOf(list).map(todoOf);
    return input.merge === true ? { todoChanges: items } : { todos: items };
  }
  if (call.failed) return {};
  if (/^(?:apply)?patch$/.test(name))
    return { files: patchedFiles(stringOf(input.patchText ?? input.patch ?? input.input ?? call.input) ?? "") };
  if (EDITS.test(name) && input.command !== "view")
    return { files: PATH_FIELDS.flatMap((field) => stringOf(input[field]) ?? []).slice(0, 1) };
  if (name === "taskcreate") return { todoChanges: [{ ...todoOf(input), id: /#(\w+)/.exec(call.output ?? "")?.[1] }] };
  if (name === "taskupdate")
    return {
      todoChanges: [{ id: stringOf(input.taskId), text: stringOf(input.subject), state: stateOf(input.status) }],
    };
  return {};
}

/** What one call changed, if its tool is one that edits, commits or keeps a to-do list. */
export function workOfCall(call: ToolCall): Work {
  return { ...deedsOf(call), until: call.time };
}

function listed<Item>(items: Item[]): Item[] | undefined {
  return items.length > 0 ? items : undefined;
}

/** The two as one, with nothing empty in it. */
export function joinWork(earlier: Work | undefined, later: Work): Work {
  const joined: Work = {
    branch: later.branch ?? earlier?.branch,
    files: listed([...new Set([...(earlier?.files ?? []), ...(later.files ?? [])])]),
    commits: listed([...(earlier?.commits ?? []), ...(later.commits ?? [])]),
    todos: later.todos ?? earlier?.todos,
    todoChanges: listed([...((!later.todos && earlier?.todoChanges) || []), ...(later.todoChanges ?? [])]),
    interrupted: (later.interrupted ?? earlier?.interrupted) || undefined,
    until: later.until ?? earlier?.until,
  };
  return Object.fromEntries(Object.entries(joined).filter(([, value]) => value !== undefined));
}
