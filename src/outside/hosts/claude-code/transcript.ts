import { messageKey, Skips, spokenText } from "../../sources/conversation.ts";
import { withoutInjected } from "../../sources/injected.ts";
import { isObject, type JsonObject, objectOf, stringOf, timeOf, tryJson } from "../../sources/json.ts";
import { OTHER_AGENT } from "../../sources/records.ts";
import { agentsWords, planParts, withoutHostText } from "../../sources/typed.ts";
import type { Log, LogFormat } from "../log.ts";
import { type Node, newTurns } from "../turns.ts";
import { type Aside, asidesOf, takeWork } from "./tool-calls.ts";

/** Asks for the name of a conversation, session or branch itself, and not for a thing "that" or "to" make one. */
const NAMING_PROMPT =
  /^.{0,200}\b(?:generate|write|create|suggest)\b(?:(?!\b(?:that|which|to|for)\b).){0,60}\b(?:branch name|(?:conversation|session|branch) title|title\b[^.]{0,80}\b(?:conversation|session|branch))\b/is;
const BOOKKEEPING =
  /^(?:summary|custom-title|ai-title|progress|file-history-snapshot|queue-operation|last-prompt|permission-mode)$/;

/** Origins whose words are somebody's. The others are the host's own prompting. */
const SPEAKING_ORIGIN = /^(?:peer|coordinator|channel|unclassified)$/;

/**
 * Claude Code files all that prompts a turn under the user. Undefined when a person typed it; otherwise what another
 * agent said in it, which may be nothing.
 */
function otherAgentsWords(prompt: JsonObject, text: string): string | undefined {
  const origin = objectOf(prompt.origin);
  const bodies = agentsWords(text);
  // Teammates also send each other signals, such as that they are idle, as JSON.
  if (bodies) return bodies.filter((body) => !isObject(tryJson(body))).join("\n\n");
  if (SPEAKING_ORIGIN.test(stringOf(origin.kind) ?? "")) return stringOf(origin.body) ?? (prompt.isMeta ? "" : text);
  if (prompt.isMeta || (origin.kind && origin.kind !== "human")) return "";
  return prompt.hostSaysNotTyped ? withoutHostText(text) : undefined;
}

function idOf(line: JsonObject): string | undefined {
  return stringOf(objectOf(line.forkedFrom).messageUuid) ?? stringOf(line.uuid);
}

function takeAside(line: JsonObject, log: Log, { speaker, text, proposal }: Aside): void {
  const key = proposal ? log.keyOfPlan(text) : messageKey("claude-code", idOf(line), line.timestamp, text);
  log.addAside({ key, speaker, text, proposal, time: timeOf(line.timestamp) ?? log.last?.time });
}

/** `prompt` is the line itself or, for what arrived during a turn, its attachment. */
function takePrompt(line: JsonObject, log: Log, prompt: JsonObject, content: unknown): void {
  const text = otherAgentsWords(prompt, spokenText(content, new Skips()));
  if (text === undefined) takeMessage(line, log, "user", content);
  else if (text) takeAside(line, log, { speaker: OTHER_AGENT, text });
  else log.skips.add("host noise");
}

function takeMessage(line: JsonObject, log: Log, speaker: string, content: unknown): undefined {
  const { state, skips, last } = log;
  const spoken = spokenText(content, skips);
  const text = speaker === "user" ? withoutHostText(spoken) : spoken;
  if (!text.trim()) return spoken ? skips.add("host noise") : undefined;
  if (state.count === 0 && stringOf(line.entrypoint)?.startsWith("sdk") && NAMING_PROMPT.test(text))
    state.ignored = "host's own chat";
  // One reply is written as a line for each block, or as ever longer drafts.
  const reply = speaker === "assistant" ? stringOf(objectOf(line.message).id) : undefined;
  if (last?.speaker === "assistant" && reply && reply === state.memo) {
    last.text = withoutInjected(text.startsWith(last.text) ? text : `${last.text}\n\n${text}`);
    return;
  }
  state.memo = reply;
  const time = timeOf(line.timestamp) ?? last?.time;
  log.add({ key: messageKey("claude-code", idOf(line), line.timestamp, text), speaker, text, time });
}

/** An approved plan that opens a new conversation. */
function takePlan(line: JsonObject, log: Log, plan: string): void {
  const [title, body, feedback] = planParts(plan, stringOf(line.planFeedback));
  const time = timeOf(line.timestamp);
  log.add({ ...title!, key: `${messageKey("claude-code", idOf(line), line.timestamp, "")}:title`, time, whole: title });
  for (const aside of [body!, feedback!]) takeAside(line, log, aside);
}

function takeLine(line: JsonObject, log: Log): void {
  const { skips } = log;
  const message = objectOf(line.message);
  const attachment = objectOf(line.attachment);
  if (line.isCompactSummary) {
    skips.add("compaction summary");
    return;
  }
  if (line.isApiErrorMessage || message.model === "<synthetic>") skips.add("host noise");
  else if (line.type === "assistant" && !line.isMeta) takeMessage(line, log, "assistant", message.content);
  else if (line.type === "user" && typeof line.planContent === "string") takePlan(line, log, line.planContent);
  else if (line.type === "user") takePrompt(line, log, line, message.content);
  else if (attachment.type === "queued_command")
    takePrompt(line, log, { isMeta: line.isMeta, ...attachment }, attachment.prompt);
  else skips.add("bookkeeping");
  takeWork(line, log);
  for (const aside of asidesOf(line)) takeAside(line, log, aside);
}

function nodeOf(line: JsonObject, isSaid: boolean): Node {
  const text = line.type === "user" ? spokenText(objectOf(line.message).content, new Skips()) : "";
  const isPrompt = text !== "" && !line.isMeta && (isSaid || text.startsWith("<command-"));
  return {
    id: stringOf(line.uuid),
    parent: line.parentUuid,
    role: isPrompt ? "prompt" : text && !line.isCompactSummary ? "preamble" : "other",
  };
}

export const claudeCode: LogFormat = {
  name: "claude-code",
  label: "a Claude Code transcript",
  opening: /^\{"parentUuid":/,
  recognises: (line) =>
    line.type === "user" || line.type === "assistant"
      ? objectOf(line.message).content !== undefined
      : (BOOKKEEPING.test(stringOf(line.type) ?? "") || "parentUuid" in line) &&
        ["sessionId", "leafUuid", "messageId"].some((key) => key in line),
  start(file, log) {
    if (/[\\/]subagents[\\/](?:[^\\/]+[\\/])*agent-[^\\/]+$/.test(file.path)) log.state.ignored = "sub-agent";
  },
  take(line, log) {
    const { state, skips } = log;
    if (line.isSidechain) {
      // Older versions keep a sub-agent's log beside the main ones.
      if (!state.id) state.memo = "sidechain";
      return skips.add("sub-agent");
    }
    state.id ??= stringOf(line.sessionId);
    state.directory ??= stringOf(line.cwd);
    // It is `HEAD` where no branch is checked out.
    if (line.gitBranch) state.branch = line.gitBranch === "HEAD" ? undefined : stringOf(line.gitBranch);
    state.title =
      stringOf(line.customTitle) ??
      state.title ??
      stringOf(line.aiTitle) ??
      (line.type === "summary" ? stringOf(line.summary) : undefined);
    state.parent = stringOf(objectOf(line.forkedFrom).sessionId);
    const before = { keys: log.keys.length, count: state.count };
    takeLine(line, log);
    log.scratch(newTurns).follow(log, nodeOf(line, state.count > before.count), before.keys);
  },
  finish({ state }) {
    if (state.count === 0 && state.memo === "sidechain") state.ignored = "sub-agent";
  },
};
