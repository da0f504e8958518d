import { decodeXML } from "entities";
import { withoutPrivate } from "../../base/text/private-tag.ts";
import { digest } from "./conversation.ts";
import { insideTag, withoutBlocks } from "./injected.ts";
import { type MessageRecord, OTHER_AGENT, SYSTEM } from "./records.ts";

/** A stretch of what a host filed under the user, with whoever really wrote it. */
export type Part = Pick<MessageRecord, "speaker" | "text" | "proposal">;

const LONGEST_TITLE = 200;

/** How Claude Code and Codex hand an approved plan to a new conversation. */
const PLAN_FRAME =
  /^(?:Implement the following plan:|PLEASE IMPLEMENT THIS PLAN:|A previous agent produced the plan below[^\n]*)[ \t]*\r?\n/;
const AFTER_PLAN = /\n+If you need specific details from before exiting plan mode[\s\S]*/;
const FEEDBACK = /\n+User feedback on this plan: ([\s\S]*)/;
/** Cursor puts this under the plan's title. */
const PLAN_ATTACHED =
  /Implement the plan as specified, it is attached for your reference\.[^\n]*(?:\s*To-?do'?s from the plan[^\n]*)?/;
/** Codex's editors list open and attached files above the request. */
const REQUEST_HEADING =
  /^# (?:Context from my IDE|Files mentioned by|Selected text|Review findings|In app browser|Diff comments)[\s\S]*\n## My request(?: for Codex)?:/;

const HOST_TAGS =
  /<(system-reminder|command-(?:name|message|args|instruction)|local-command-[a-z]+|bash-(?:input|stdout|stderr)|task-notification|user-prompt-submit-hook|ide_[a-z_]+|environment_context|user_instructions|user_shell_command|turn_aborted|subagent_notification|hook_prompt|skill(?:[-_](?:context|content|instruction))?|activated_skill|cursor_commands|manually_attached_skills)[\s>]/g;
const HOST_OPENING =
  /^(?:\[Request interrupted|Stop hook feedback:|Operation stopped by hook:|Caveat: The messages below were generated|This session is being continued from a previous|Base directory for this skill:|# AGENTS\.md instructions|(?:Full transcript available at|Read the output file to retrieve the result): \S+$)/;
const CURSOR_COMMAND = /--- Cursor Command: [^\n]+ ---\n[\s\S]*?(?:--- End Command ---|$)/g;
const AGENT_TAG = /^\s*<(cross-session-message|agent-message|teammate-message)[\s>]/;

/** The first heading, or else the first line. */
function titleOf(plan: string): string {
  const line = /^#{1,2} +(.+)/m.exec(plan.slice(0, 500))?.[1] ?? plan.split("\n", 1)[0]!;
  const title = line.replace(/^[#*\s]+|[*\s]+$/g, "");
  return (
    title.replace(/^(?:(?:implementation )?plan|[实實][施作]?[计計][划劃畫画]|[计計][划劃畫画])\s*[:：—–-]\s*/i, "") ||
    title
  ).slice(0, LONGEST_TITLE);
}

/** The plan's title is the request, and the plan is the agent's proposal. */
export function planParts(plan: string, feedback = ""): Part[] {
  return [
    { speaker: "user", text: titleOf(plan.trim()) },
    { speaker: "assistant", text: plan.trim(), proposal: true },
    { speaker: "user", text: feedback.trim() },
  ];
}

/** A slash command as it was typed, if the user gave it words of their own. */
function commandIn(text: string): string | undefined {
  const words = text.startsWith("<command-") && insideTag(text, "command-args");
  return words ? `${insideTag(text, "command-name") ?? ""} ${words}`.trim() : undefined;
}

/** What another agent said, where a host passed that on as a prompt. */
export function agentsWords(text: string): string[] | undefined {
  if (text.startsWith("<task-notification>")) return [decodeXML(insideTag(text, "result") ?? "")];
  const tag = AGENT_TAG.exec(text)?.[1];
  const bodies = tag && text.split(new RegExp(`(?<=</${tag}>)`)).flatMap((block) => insideTag(block, tag) || []);
  return bodies && bodies.length > 0 ? bodies : undefined;
}

/** A prompt without what its host added: reminders, lists of files, and the text of commands and skills. */
export function withoutHostText(text: string): string {
  const request = REQUEST_HEADING.exec(text.trimStart())?.[0];
  const own = commandIn(text) ?? (request ? text.trimStart().slice(request.length).trim() : text);
  const bare = withoutBlocks(own, HOST_TAGS);
  if (HOST_OPENING.test(bare)) return "";
  const typed = bare.replace(CURSOR_COMMAND, "").replace(PLAN_ATTACHED, "");
  return typed === bare ? bare : typed.trim();
}

/** Takes apart what a log files under the user. Only the parts with the speaker `user` are a person's request. */
export function asTyped(text: string): Part[] {
  const agents = agentsWords(text)?.join("\n\n");
  const own = agents ? "" : withoutHostText(text);
  const frame = PLAN_FRAME.exec(own)?.[0];
  if (frame) {
    const plan = own.slice(frame.length);
    return planParts(plan.replace(FEEDBACK, "").replace(AFTER_PLAN, ""), FEEDBACK.exec(plan)?.[1]).filter(
      (part) => part.text,
    );
  }
  return [
    own ? { speaker: "user", text: own } : agents ? { speaker: OTHER_AGENT, text: agents } : { speaker: SYSTEM, text },
  ];
}

/** A plan is proposed, approved and perhaps carried into a new conversation, and is the same plan each time. */
export function planKey(host: string, directory: string | undefined, plan: string): string {
  return `${host}:plan:${digest(`${directory}\n${plan.trim()}`)}`;
}

/** A message as it is stored: without private text, and split by who wrote it. The first part keeps its key and work. */
export function partsOf(message: MessageRecord, keyOfPlan?: (plan: string) => string): MessageRecord[] {
  const { key, speaker, time, step } = message;
  const { text } = withoutPrivate(message.text);
  const parts = speaker === "user" && !step && text.trim() ? asTyped(text) : [{ speaker, text }];
  if (parts.length === 1 && parts[0]!.text === message.text && parts[0]!.speaker === speaker) return [message];
  const whole = message.whole ?? { speaker, text: message.text };
  return parts.map((part, at) =>
    at === 0
      ? { ...message, ...part, whole }
      : { ...part, key: (part.proposal && keyOfPlan?.(part.text)) || (key && `${key}:${at}`), time, whole },
  );
}
