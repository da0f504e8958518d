import { existsSync } from "node:fs";
import { messageOf } from "../../base/errors.ts";
import { lowerPriority } from "../../base/processes.ts";
import type { Answer } from "../../outside/hosts/adapter.ts";
import { ADAPTERS } from "../../outside/hosts/names.ts";
import { homeOf } from "../../store/settings/home.ts";
import type { Environment } from "../../store/settings/settings.ts";
import { Spool } from "../../workflows/capture/spool.ts";
import { type HookEvent, parseFlags, readEvent } from "./event.ts";
import { hookSettings } from "./hook-settings.ts";

// A host waits for this module on every turn, so it imports nothing heavy unless the event needs an answer.

async function startImport(spool: Spool, home: string, environment: Environment): Promise<void> {
  if (!spool.lock()) return;
  const { spawn } = await import("node:child_process");
  const args = [...process.execArgv, process.argv[1] ?? "", "hook", "--drain", "--home", home];
  const child = spawn(process.execPath, args, { env: environment, detached: true, stdio: "ignore", windowsHide: true });
  child.on("error", () => spool.unlock()).unref();
}

function commonReply(hookEventName: string, { context }: Answer): unknown {
  return context && { hookSpecificOutput: { hookEventName, additionalContext: context } };
}

async function answer(event: HookEvent, spool: Spool, home: string, environment: Environment): Promise<void> {
  const { hasPlugin, reply = commonReply } = ADAPTERS[event.entry.host];
  const settings = event.isStart && !hasPlugin ? undefined : await hookSettings(home, environment);
  let context = "";
  try {
    const hook = JSON.stringify([process.argv, environment.CLAUDE_PLUGIN_ROOT]);
    if ((event.isStart || settings?.recall) && spool.claim(event.key, hook))
      context = await (await import("./injection.ts")).injection(event, environment);
  } finally {
    const output = hasPlugin ? { context, ...settings } : reply(event.ownName, { context });
    if (output)
      await new Promise((resolve) => process.stdout.on("error", resolve).write(`${JSON.stringify(output)}\n`, resolve));
  }
}

async function handle(event: HookEvent, home: string, environment: Environment): Promise<void> {
  const { name, entry } = event;
  const spool = new Spool(home);
  if (name === "SubagentStart") return answer(event, spool, home, environment);
  const prompted = name === "UserPromptSubmit";
  // A prompt and its reply are two messages.
  const due = prompted
    ? 2 * spool.count(entry) >= (await hookSettings(home, environment)).every
    : name !== "SessionStart" || existsSync(entry.transcript ?? "");
  if (due) spool.add(entry);
  if (prompted) spool.beginTurn(entry);
  else if (name === "Stop" || name === "SessionEnd") spool.endTurn(entry);
  try {
    if (prompted || event.isStart) await answer(event, spool, home, environment);
  } finally {
    // A new conversation is also the moment to catch up on what earlier ones missed.
    if (due || !prompted) await startImport(spool, home, environment);
  }
}

async function run(args: string[], variables: Environment): Promise<void> {
  const flags = parseFlags(args);
  const environment = flags.home ? { ...variables, HAIMA_HOME: flags.home } : variables;
  const home = homeOf(environment);
  if (flags.drain) {
    lowerPriority();
    const { connect } = await import("../client/connect.ts");
    return (await import("../../workflows/capture/drain.ts")).drainWhileLocked(connect, environment);
  }
  const event = await readEvent(flags, environment);
  if (!event) return;
  try {
    await handle(event, home, environment);
  } catch (error) {
    const { updateHostState } = await import("../../outside/hosts/capture-state.ts");
    await updateHostState(home, event.entry.host, {
      error: { time: Date.now(), message: `${event.name}: ${messageOf(error)}` },
    });
  }
}

/** `haima hook`. It always exits 0, since a host takes other codes as an order to block or retry. */
export async function runHook(args: string[], environment: Environment): Promise<never> {
  process.on("uncaughtException", () => process.exit(0));
  // haima's own call to a model may run a host, whose conversation is not the user's.
  if (!environment.HAIMA_INTERNAL)
    await run(args, environment).catch((error) => process.stderr.write(`haima: ${messageOf(error)}\n`));
  process.exit(0);
}
