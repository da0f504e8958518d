import { createInterface } from "node:readline";
import { shrinkWhenIdle } from "../../base/idle-memory.ts";
import { numberOf, objectOf, tryJson } from "../../outside/sources/json.ts";
import { loadConfig } from "../../store/settings/load.ts";
import type { Environment } from "../../store/settings/settings.ts";
import { type Connection, connect } from "../client/connect.ts";
import { eventOf, type HookEvent } from "./event.ts";
import type { HookFlags } from "./input.ts";
import { StandingHooks } from "./standing.ts";

/** The other end of `plugins/helper.js`: an event a line in, an answer a line out, in order, until the host has gone. */
export async function servePlugin(flags: HookFlags, environment: Environment): Promise<void> {
  let store: Connection | undefined;
  const open = async ({ entry: { agent } }: HookEvent): Promise<Connection> => {
    store ??= connect(
      { ...(await loadConfig(environment)), agent, url_retry_seconds: 0 },
      { directory: process.cwd() },
    );
    return store;
  };
  const hooks = new StandingHooks(environment, open);
  // A host that was killed takes no answer, and its last turn is still to be captured.
  process.stdout.on("error", () => undefined);
  shrinkWhenIdle(process.stdin);
  for await (const line of createInterface({ input: process.stdin })) {
    const sent = objectOf(tryJson(line));
    const event = eventOf(sent, flags, environment);
    const answer = event && (await hooks.answer(event, numberOf(sent.time)));
    process.stdout.write(`${JSON.stringify({ id: sent.id, ...answer })}\n`);
  }
  await hooks.close();
  await store?.close();
}
