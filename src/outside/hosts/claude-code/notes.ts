import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { readHead } from "../../sources/file.ts";
import { objectOf, stringOf, tryJson } from "../../sources/json.ts";
import type { Source } from "../../sources/source.ts";
import { text } from "../../sources/text.ts";
import { dashed, directoryNamed } from "../files.ts";
import { notesProject } from "./paths.ts";

/** Where the conversations in a project's folder began. A conversation can be resumed from another directory. */
function recordedDirectory(project: string): string | undefined {
  let other: string | undefined;
  for (const name of readdirSync(project).filter((one) => one.endsWith(".jsonl"))) {
    const path = join(project, name);
    const field = /"cwd":"(?:[^"\\]|\\.)*"/.exec(readHead(path, statSync(path).size).toString())?.[0];
    const directory = stringOf(objectOf(tryJson(`{${field}}`)).cwd);
    if (directory && dashed(directory) === basename(project)) return directory;
    other ??= directory;
  }
  return other;
}

/** Claude Code's own memory files, which belong to the project of the transcripts beside them. */
export const claudeNotes: Source = {
  name: "Claude Code's memory",
  recognises: (file) => notesProject(file.path) !== undefined && existsSync(file.path),
  async *read(file, options) {
    const project = notesProject(file.path)!;
    const name = basename(project);
    // Claude Code deletes transcripts after a month, and keeps these files.
    const directory = recordedDirectory(project) ?? directoryNamed(name, name.startsWith("-") ? "/" : `${name[0]}:\\`);
    if (!directory) return yield { kind: "skipped", reason: "memory of a folder that is gone" };
    const time = statSync(file.path).mtimeMs;
    for await (const record of text.read(file, options))
      yield record.kind === "document" ? { ...record, directory, time } : record;
  },
};
