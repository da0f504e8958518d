import { HaimaError } from "../../base/errors.ts";
import { derivedId } from "../../base/ids.ts";
import { inert } from "../../base/text/inert.ts";
import { loadConfig } from "../../store/settings/load.ts";
import type { Environment } from "../../store/settings/settings.ts";
import { catchUp } from "../../workflows/capture/catch-up.ts";
import { type Connection, connect } from "../client/connect.ts";
import type { HookEvent } from "./event.ts";

/** Claude Code and Codex move anything longer to a file. */
const MOST_BYTES = 8900;
const DEADLINE = 5000;

async function textFor(connection: Connection, { isStart, prompt = "", entry }: HookEvent): Promise<string> {
  const conversation = derivedId("c", "", `${entry.host}:${entry.conversation}`);
  if (isStart) return (await connection.call("wake_up", { conversation })).text;
  return (await connection.call("recall", { prompt, conversation })).text;
}

/** The tag is how the history readers know to drop this text, so that memory never feeds on itself. */
function framed(text: string): string {
  const lines = inert(text.replace(/^<haima>\n?|\n?<\/haima>\s*$/g, "")).split("\n");
  while (Buffer.byteLength(lines.join("\n")) > MOST_BYTES) lines.pop();
  return lines.join("").trim() ? `<haima>\n${lines.join("\n")}\n</haima>` : "";
}

/** What a host should add to the model's context: wake-up at the start, recall at a prompt. */
export async function injection(event: HookEvent, environment: Environment): Promise<string> {
  // Someone is waiting, so a server that is away gets no second try.
  const config = { ...(await loadConfig(environment)), agent: event.entry.agent, url_retry_seconds: 0 };
  if (event.isStart && event.name !== "SubagentStart") await catchUp(connect, config, event.entry);
  const connection = connect(config, { directory: event.directory ?? process.cwd() });
  const work = textFor(connection, event).finally(connection.close);
  const late = new Promise<never>((_, reject) => {
    setTimeout(
      reject,
      DEADLINE,
      new HaimaError("STORE_BUSY", "The store did not answer in time.", "Run `haima doctor`."),
    ).unref();
  });
  return framed(await Promise.race([work, late]));
}
