import { basename, dirname, join } from "node:path";
import { arrayOf, objectOf, objectsOf, timeOf } from "../json.ts";
import type { Foreign } from "./foreign.ts";
import { childrenOf, type Entry, isFile, isFolder, objectIn, type Part, readText, textIn } from "./store.ts";

const STATUSES: Foreign<"task">["status"][] = ["pending", "in_progress", "review", "done"];
const PRIORITIES: Foreign<"task">["priority"][] = ["low", "medium", "high", "urgent"];

function taskEntry(path: string): Entry {
  const task = objectIn(readText(path));
  const title = textIn(task?.title);
  if (!task || !title) return { table: "tasks", skipped: "not a task in JSON" };
  const spec = objectOf(task.spec);
  // Agents move a task's file on without always editing it, so a later folder outranks `pending`.
  const stated = [basename(dirname(path)), task.status].filter((status) => status !== "pending");
  return {
    table: "tasks",
    record: {
      type: "task",
      key: textIn(task.task_id) ?? basename(path, ".json"),
      id: textIn(task.haima_id),
      title,
      description: textIn(spec.description) ?? "",
      criteria: arrayOf(spec.acceptance_criteria).flatMap((criterion) => textIn(criterion) ?? []),
      assignee: textIn(task.assigned_to),
      assigner: textIn(task.assigned_by),
      priority: PRIORITIES.find((priority) => priority === task.priority) ?? "medium",
      status: stated.flatMap((name) => STATUSES.filter((status) => status === name))[0] ?? "pending",
      time: timeOf(task.created_at),
      history: objectsOf(task.history).map(({ status, at, by, note }) => ({
        status: textIn(status),
        time: timeOf(at),
        by: textIn(by),
        note: textIn(note),
      })),
    },
  };
}

function skillEntry(path: string): Entry {
  const parts = isFolder(path)
    ? childrenOf(path, /\.md$/)
        .filter(isFile)
        .map((file) => [basename(file), file] as const)
    : [["SKILL.md", path] as const].filter(() => path.endsWith(".md"));
  const files = Object.fromEntries(parts.map(([name, file]) => [name, readText(file)]));
  return files["SKILL.md"]?.trim()
    ? { table: "skills", record: { type: "skill", name: basename(path, ".md"), files } }
    : { table: "skills", skipped: "no Markdown text" };
}

function sonarEntry(path: string): Entry {
  return { table: "seabed", rows: readText(path).split("\n").filter(textIn).length, skipped: "derived" };
}

function* each(paths: string[], entryOf: (path: string) => Entry): Iterable<Entry> {
  for (const path of paths) yield entryOf(path);
}

/** The tasks, skills and sonar lines under a data root. */
export function fileParts(root: string): Part[] {
  const tasks = childrenOf(join(root, "tasks")).flatMap((folder) =>
    childrenOf(folder, /^\d{8}-.*\.json$|^[^.].*\.json$/),
  );
  const found: [string[], (path: string) => Entry][] = [
    [tasks, taskEntry],
    [childrenOf(join(root, "shared", "learned-skills", "approved")), skillEntry],
    [childrenOf(join(root, "seabed"), /\.clsc\.md$/), sonarEntry],
  ];
  return found.filter(([paths]) => paths.length > 0).map(([paths, entryOf]) => each(paths, entryOf));
}
