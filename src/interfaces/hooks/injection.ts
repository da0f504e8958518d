import { derivedId } from "../../base/ids.ts";
import { plural } from "../../base/text/plural.ts";
import type { Answer } from "../../outside/hosts/adapter.ts";
import type { Call } from "../client/connection.ts";
import type { HookEvent, Occasion } from "./event.ts";

/** Claude Code and Codex move anything longer to a file. */
const MOST_BYTES = 8900;

/** Joins frames. The first loses whole lines until all fit, and keeps the tag by which history readers know to drop it. */
export function fitted([first = "", ...others]: string[]): string {
  const lines = first.split("\n");
  const joined = (): string => [...lines, ...others].join("\n");
  while (lines.length > 2 && Buffer.byteLength(joined()) > MOST_BYTES) lines.splice(-2, 1);
  return joined();
}

/** What a host should add to the model's context: wake-up at a start, and recall at a prompt or a failure. */
export async function injection(call: Call, { entry, subagent }: HookEvent, occasion: Occasion): Promise<Answer> {
  const conversation = derivedId("c", "", `${entry.host}:${entry.conversation}`);
  if (!("start" in occasion)) {
    const { text, notice } = await call("recall", { ...occasion, conversation, subagent });
    return { context: text, notice };
  }
  const { text, lines } = await call("wake_up", { conversation, compacted: occasion.compacted });
  const told = lines.filter(({ source }) => source).length;
  const notice = `haima woke the agent with ${plural(told, "line")} (haima recall --last)`;
  return { context: text, notice: told > 0 && !subagent ? notice : undefined };
}
