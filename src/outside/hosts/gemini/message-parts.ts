import type { Skips } from "../../sources/conversation.ts";
import { withoutBlocks } from "../../sources/injected.ts";
import { isObject, stringOf } from "../../sources/json.ts";

const ADDED_BY_HOST = /<(hook_context|session_context|state_snapshot|system-reminder|qwen:[a-z-]+)[\s>]/g;
/** What follows is the text of the files that the prompt named with `@`. */
const REFERENCED_FILES = /\n?--- Content from referenced files ---[\s\S]*/;

/** What was said in a message of Gemini's form, which Qwen Code shares: a string, or a list of parts. */
export function saidInParts(content: unknown, skips: Skips): string {
  const texts = [content].flat().map((part) => {
    if (!isObject(part)) return stringOf(part);
    if (part.thought) return skips.add("reasoning");
    return (
      stringOf(part.text) ?? skips.add(part.functionCall || part.functionResponse ? "tool call or output" : "not text")
    );
  });
  return withoutBlocks(texts.filter(Boolean).join("\n").replace(REFERENCED_FILES, ""), ADDED_BY_HOST);
}
