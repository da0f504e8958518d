import { digest, messageKey, Skips, spokenText } from "../../sources/conversation.ts";
import { insideTag, withoutBlocks } from "../../sources/injected.ts";
import {
  arrayOf,
  isObject,
  type JsonObject,
  objectOf,
  objectsOf,
  stringOf,
  timeOf,
  tryJson,
} from "../../sources/json.ts";
import { OTHER_AGENT } from "../../sources/records.ts";
import type { Log, LogFormat } from "../log.ts";
import { takeWork } from "./tool-calls.ts";

/** The lines that a fork repeats are written at once. */
const REPLAY_GAP = 1_000;
const NOISE_TAGS =
  /<(environment_context|user_instructions|user_shell_command|turn_aborted|subagent_notification|hook_prompt|skill)[\s>]/g;
const SPEAKERS = new Map([
  ["user_message", "user"],
  ["UserMessage", "user"],
  ["agent_message", "assistant"],
  ["AgentMessage", "assistant"],
]);

/** A message's key rests on this text, so it must not change. The log takes out whatever else was not typed. */
function typedByUser(text: string): string {
  if (text.startsWith("# AGENTS.md")) return "";
  const request = text.startsWith("# Context from my IDE") ? text.split(/## My request for Codex:\s*/)[1] : undefined;
  return withoutBlocks(request ?? text, NOISE_TAGS);
}

function say(log: Log, speaker: string, text: string, time: number | undefined, id?: string): void {
  // Without an id a message is known by its place in the first thread of its family, since a fork copies
  // the history under new timestamps.
  const { memo: family, count } = log.state;
  log.add({
    key: messageKey("codex", id, family, text) ?? `codex:${family}:${count}:${digest(text)}`,
    speaker,
    text,
    time,
  });
}

function takeMeta(meta: JsonObject, time: number | undefined, log: Log): void {
  const { state } = log;
  const id = stringOf(meta.id);
  state.memo = stringOf(meta.forked_from_id) ?? id;
  state.branch = stringOf(objectOf(meta.git).branch);
  if (state.id) {
    // A fork repeats its parent's lines, this one first, under the time of the fork.
    if (id !== state.id && state.count === 0 && !state.parent && time !== undefined)
      Object.assign(state, { parent: id, replay: { written: time, began: timeOf(meta.timestamp) } });
    return;
  }
  // The state is saved, so a password in the remote is left out.
  Object.assign(state, {
    id,
    directory: stringOf(meta.cwd),
    remote: stringOf(objectOf(meta.git).repository_url)?.replace(/(?<=\/\/)[^/]*@/, ""),
  });
  if (isObject(meta.source) && ("subagent" in meta.source || "internal" in meta.source)) state.ignored = "sub-agent";
}

/** When a line's event happened. Of a repeated one, only the parent's beginning is known. */
function timeOfLine(line: JsonObject, payload: JsonObject, { state, last }: Log): number | undefined {
  const time = timeOf(line.timestamp) ?? last?.time;
  const { replay } = state;
  if (!replay || time === undefined) return time;
  const isNewTurn = payload.type === "task_started" && (timeOf(payload.started_at) ?? 0) > replay.written - REPLAY_GAP;
  if (isNewTurn || time - replay.written > REPLAY_GAP) Object.assign(state, { parent: undefined, replay: undefined });
  else state.replay = { ...replay, written: time };
  return state.replay?.began ?? time;
}

/** Where each of the user's turns begins among the log's keys. */
const newTurns = (): number[] => [];

function rollBack(count: number, log: Log): void {
  const turns = log.scratch(newTurns);
  log.lacksStart ||= count > turns.length;
  if (count > 0) log.undoFrom(turns.splice(-count)[0] ?? log.keys.length);
}

/** Questions to the user and their answers, plans, and what sub-agents reported. */
function asideOf(line: JsonObject, item: JsonObject, { state }: Log): [speaker: string, text: string] | undefined {
  if (item.type === "Plan") return ["assistant", stringOf(item.text) ?? ""];
  if (line.type !== "response_item") return undefined;
  if (item.type === "function_call" && item.name === "request_user_input") {
    state.asking = stringOf(item.call_id);
    const questions = objectsOf(objectOf(tryJson(stringOf(item.arguments) ?? "")).questions);
    return ["assistant", questions.map(({ question }) => stringOf(question)).join("\n")];
  }
  if (item.type === "function_call_output" && state.asking && item.call_id === state.asking) {
    const answers = Object.values(objectOf(objectOf(tryJson(stringOf(item.output) ?? "")).answers));
    const words = answers.flatMap((answer) => arrayOf(objectOf(answer).answers).map(String));
    return ["user", words.map((word) => word.replace(/^user_note: /, "")).join("\n")];
  }
  const text = spokenText(item.content, new Skips());
  if (item.type === "agent_message") return [OTHER_AGENT, text.replace(/^Message Type: [\s\S]*?\nPayload:\n?/, "")];
  if (!text.startsWith("<subagent_notification>")) return undefined;
  const { status } = objectOf(tryJson(insideTag(text, "subagent_notification") ?? ""));
  return [OTHER_AGENT, stringOf(objectOf(status).completed) ?? ""];
}

export const codex: LogFormat = {
  name: "codex",
  label: "a Codex rollout",
  opening: /^\{"timestamp":"[^"]+",(?:"ordinal":\d+,)?"type":"session_meta"/,
  recognises: (line) =>
    /^(?:session_meta|event_msg|response_item)$/.test(stringOf(line.type) ?? "") && isObject(line.payload),
  take(line, log) {
    const payload = objectOf(line.payload);
    if (line.type === "session_meta") return takeMeta(payload, timeOf(line.timestamp), log);
    const time = timeOfLine(line, payload, log);
    if (!log.state.parent) log.state.title = stringOf(payload.thread_name) ?? log.state.title;
    if (payload.type === "thread_rolled_back") return rollBack(Number(payload.num_turns), log);
    const item = payload.type === "item_completed" ? objectOf(payload.item) : payload;
    takeWork(item, log, time);
    const aside = asideOf(line, item, log);
    if (aside) {
      const [speaker, text] = aside;
      const proposal = item.type === "Plan" || undefined;
      const key = `codex:${log.state.memo}:${speaker}:${stringOf(item.call_id) ?? ""}:${digest(text)}`;
      return log.addAside({ key, speaker, text, time, proposal });
    }
    const repeated =
      line.type === "response_item" &&
      log.state.count === 0 &&
      !log.state.ignored &&
      (item.role === "user" || item.role === "assistant");
    const speaker =
      line.type === "event_msg" ? SPEAKERS.get(stringOf(item.type) ?? "") : repeated && stringOf(item.role);
    if (!speaker) return log.skips.add("bookkeeping");
    const spoken = spokenText(item.content ?? item.message, log.skips);
    const text = speaker === "user" ? typedByUser(spoken) : spoken;
    const id = stringOf(item.id);
    // Some versions write a turn in both modes.
    const twin =
      log.last?.speaker === speaker &&
      (log.last.whole ?? log.last).text === text &&
      Math.abs((time ?? 0) - (log.last.time ?? 0)) < 1000;
    if (speaker === "user" && !repeated && !twin) log.scratch(newTurns).push(log.keys.length);
    if (!text.trim()) log.skips.add("host noise");
    else if (repeated) log.spare.push({ speaker, text, time });
    else if (!twin) say(log, speaker, text, time, id);
  },
  finish(log) {
    // With no reply yet the turn is under way, and its own event is still to come.
    if (log.state.count > 0 || !log.spare.some((message) => message.speaker === "assistant")) return;
    for (const { speaker, text, time } of log.spare) say(log, speaker, text, time);
  },
};
