import { messageOf } from "../../base/errors.ts";
import { within } from "../../base/within.ts";
import { homeOf } from "../../store/settings/home.ts";
import type { Environment } from "../../store/settings/settings.ts";
import { startImport } from "../../workflows/capture/turns.ts";
import type { Connection } from "../client/connect.ts";
import { answer, printed } from "./answer.ts";
import { eventOf, type HookEvent } from "./event.ts";
import { type HookFlags, parseFlags, readInput } from "./input.ts";

// A host waits for this module on every turn, so it imports nothing heavy unless the event needs an answer.

/** Closing saves what was told. A store that another process holds locked must not keep the host waiting for that. */
const CLOSING_MS = 100;

async function answerOnce(flags: HookFlags, environment: Environment): Promise<void> {
  const event = eventOf(await readInput(), flags, environment);
  if (!event) return;
  const home = homeOf(environment);
  let opened: Connection | undefined;
  const connection = async ({ entry }: HookEvent): Promise<Connection> => {
    const [{ connect }, { loadConfig }] = [
      await import("../client/connect.ts"),
      await import("../../store/settings/load.ts"),
    ];
    // Someone is waiting, so a server that is away gets no second try.
    const config = { ...(await loadConfig(environment)), agent: entry.agent, url_retry_seconds: 0 };
    opened = connect(config, { directory: entry.folders?.[0] ?? process.cwd() });
    return opened;
  };
  let isDue = false;
  const capture = async (): Promise<void> => {
    isDue = true;
  };
  const output = printed(
    event,
    await answer(event, { home, environment, began: performance.timeOrigin, connection, capture }),
  );
  if (output) await new Promise((resolve) => process.stdout.on("error", resolve).write(output, resolve));
  if (opened) await within(CLOSING_MS, opened.close()).catch(() => undefined);
  if (isDue) await startImport(home, environment);
}

async function run(args: string[], variables: Environment): Promise<void> {
  const flags = parseFlags(args);
  const environment = flags.home ? { ...variables, HAIMA_HOME: flags.home } : variables;
  if (flags.stay) return (await import("./plugin.ts")).servePlugin(flags, environment);
  if (!flags.drain) return answerOnce(flags, environment);
  const { connect } = await import("../client/connect.ts");
  return (await import("../../workflows/capture/drain.ts")).drainWhileLocked(connect, environment);
}

/** `haima hook`. It always exits 0, since a host takes other codes as an order to block or retry. */
export async function runHook(args: string[], environment: Environment): Promise<never> {
  process.on("uncaughtException", () => process.exit(0));
  await run(args, environment).catch((error) => process.stderr.write(`haima: ${messageOf(error)}\n`));
  process.exit(0);
}
