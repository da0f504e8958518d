import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { digest, spokenText } from "../../sources/conversation.ts";
import { insideTag } from "../../sources/injected.ts";
import { type JsonObject, objectOf, objectsOf, stringOf, tryJson } from "../../sources/json.ts";
import { asciiWords, directoryNamed } from "../files.ts";
import type { LogFormat } from "../log.ts";

const PLACE = /^(.*[\\/]projects[\\/][^\\/]+)[\\/]agent-transcripts[\\/]/;

/** The folder's name loses all but ASCII letters and digits, so the disk is asked which directory it means. */
function directoryOf(project: string): string {
  const trust = join(project, ".workspace-trusted");
  const named = stringOf(objectOf(existsSync(trust) && tryJson(readFileSync(trust, "utf8"))).workspacePath);
  const name = asciiWords(basename(project));
  const root = process.platform === "win32" ? `${name[0]}:\\` : "/";
  return named ?? directoryNamed(name, root, asciiWords) ?? `/${basename(project).replaceAll("-", "/")}`;
}

/** Such as `Tuesday, Mar 3, 2026, 10:15 AM (UTC+8)`. */
function timeIn(text: string): number | undefined {
  const [, local, sign, hours = "0", minutes = "00"] =
    /^\w+, (.+?) \(UTC(?:([+-])(\d+)(?::(\d\d))?)?\)$/.exec(insideTag(text, "timestamp") ?? "") ?? [];
  return (local && Date.parse(`${local} GMT${sign ?? "+"}${hours.padStart(2, "0")}${minutes}`)) || undefined;
}

function isLine(line: JsonObject): boolean {
  return line.role === "user" && !("type" in line) && JSON.stringify(line.message ?? "").includes("<user_query>");
}

export const cursor: LogFormat = {
  name: "cursor",
  label: "a Cursor transcript",
  opening: /^\{"role":"user","message":\{"content":\[\{"type":"text","text":"</,
  recognises: isLine,
  start(file, log) {
    const project = PLACE.exec(file.path)?.[1];
    log.state.id = basename(file.path, file.extension);
    if (project) log.state.directory ??= directoryOf(project);
    if (/[\\/]subagents[\\/][^\\/]+$/.test(file.path)) log.state.ignored = "sub-agent";
    const stats = project ? statSync(file.path, { throwIfNoEntry: false }) : undefined;
    if (stats) log.span = [Math.min(stats.birthtimeMs || stats.mtimeMs, stats.mtimeMs), stats.mtimeMs];
  },
  take(line, log) {
    const { state, skips } = log;
    const { content } = objectOf(line.message);
    if (line.type === "turn_ended" && line.status !== "success") log.calls.add(log.last, { interrupted: true });
    if (line.role !== "user" && line.role !== "assistant") return skips.add("bookkeeping");
    const whole = spokenText(content, skips);
    const text = line.role === "user" ? insideTag(whole, "user_query") : whole.replace(/\s*\[REDACTED\]\s*$/, "");
    if (text === undefined) return skips.add("host noise");
    if (line.role === "user") state.memo = stringOf(timeIn(whole));
    const time = Number(state.memo) || undefined;
    log.add({ key: `cursor:${state.id}:${state.count}:${digest(text)}`, speaker: line.role, text, time });
    // Calls have no ids and no results, so each is known by its place.
    for (const [at, { type, name, input }] of objectsOf(content).entries()) {
      const call = { name: String(name), input, time, scope: state.id };
      if (type === "tool_use") log.calls.complete(log.last, `${state.count}:${at}`, call);
    }
  },
};
