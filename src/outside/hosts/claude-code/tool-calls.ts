import { DECLINED } from "../../sources/command-outcome.ts";
import { Skips, spokenText } from "../../sources/conversation.ts";
import { type JsonObject, objectOf, objectsOf, stringOf, timeOf } from "../../sources/json.ts";
import type { MessageRecord } from "../../sources/records.ts";
import { OTHER_AGENT } from "../../sources/records.ts";
import { answersText } from "../answers.ts";
import type { Result } from "../calls.ts";
import type { Log } from "../log.ts";

/** Anchored, since a command's output may quote it. */
const REFUSAL =
  /^(?:The user doesn't want to proceed|Permission for this tool use was denied)[^\n]{0,400}[Tt]he user said:\n/;

export type Aside = Pick<MessageRecord, "speaker" | "text" | "proposal">;

function plan(text: unknown): Aside[] {
  return typeof text === "string" ? [{ speaker: "assistant", text, proposal: true }] : [];
}

function refusal(line: JsonObject, result: JsonObject): Aside[] {
  const text = spokenText(result.content, new Skips());
  const isBare = line.holdsPersonsWords === true && objectOf(line.permissionDecision).source === "user_reject";
  return isBare || REFUSAL.test(text) ? [{ speaker: "user", text: text.replace(REFUSAL, "") }] : [];
}

function answers({ answers, annotations }: JsonObject): Aside[] {
  const text = answersText(
    Object.entries(objectOf(answers)).map(([question, answer]) => [
      question,
      Array.isArray(answer) ? answer.join(", ") : stringOf(answer),
      stringOf(objectOf(objectOf(annotations)[question]).notes),
    ]),
  );
  return [{ speaker: "user", text }];
}

/** What a line of Claude Code's holds besides its text: answers, reasons for a refusal, plans and sub-agents' reports. */
export function asidesOf(line: JsonObject): Aside[] {
  const blocks = objectsOf(objectOf(line.message).content);
  if (line.type === "assistant")
    return blocks.flatMap(({ name, input }) => (name === "ExitPlanMode" ? plan(objectOf(input).plan) : []));
  const result = blocks.find(({ type }) => type === "tool_result");
  const details = objectOf(line.toolUseResult);
  if (!result) return [];
  if (result.is_error) return refusal(line, result);
  if (details.answers && details.questions) return answers(details);
  if (details.agentId && details.content)
    return [{ speaker: OTHER_AGENT, text: spokenText(details.content, new Skips()) }];
  return "isAgent" in details ? plan(details.plan) : [];
}

function resultOf(line: JsonObject, block: JsonObject): Result {
  const output = spokenText(block.content, new Skips());
  // What the user typed in refusing may stand alone, and is no error of the command.
  if (line.holdsPersonsWords === true || line.toolDenialKind === "user-rejected")
    return { output: DECLINED, failed: true };
  if (objectOf(line.toolUseResult).interrupted === true) return { output: "[Request interrupted", failed: true };
  // A command that worked may print anything, an exit code included.
  return block.is_error === true ? { output, failed: true } : { output, exit: 0 };
}

/** The calls that a line makes or answers, and whether it says that the turn was broken off. */
export function takeWork(line: JsonObject, { calls, last }: Log): void {
  const { content } = objectOf(line.message);
  if (
    line.isApiErrorMessage ||
    (line.type === "user" && spokenText(content, new Skips()).startsWith("[Request interrupted"))
  )
    calls.add(last, { interrupted: true });
  for (const block of objectsOf(content)) {
    const { type, id, name, input } = block;
    if (type === "tool_use")
      calls.call(last, stringOf(id), { name: stringOf(name) ?? "", input, time: timeOf(line.timestamp) });
    if (type === "tool_result") calls.answer(stringOf(block.tool_use_id), resultOf(line, block));
  }
}
