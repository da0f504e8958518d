import { existsSync } from "node:fs";
import type { Environment } from "../../store/settings/settings.ts";
import { Spool, type SpoolEntry } from "./spool.ts";

/** Most turns end within this time, and their end starts the import. */
const MID_TURN_DELAY_MS = 60_000;

export type Urgency = "now" | "soon";

const MESSAGES_BY_EVENT: Record<string, number> = {
  TurnStart: 0,
  // With its reply.
  UserPromptSubmit: 2,
  PostToolUse: 1,
  PostToolUseFailure: 1,
};

const beginsTurn = (event: string): boolean => event === "UserPromptSubmit" || event === "TurnStart";
const endsTurn = (event: string): boolean => event === "Stop" || event === "SessionEnd";

/** Keeps the spool in step with a host's event, which is named as in Claude Code. Says whether an import is due. */
export async function noteEvent(
  spool: Spool,
  event: string,
  entry: SpoolEntry,
  settings: () => Promise<{ every: number }>,
): Promise<Urgency | undefined> {
  if (event === "SubagentStart") return undefined;
  if (beginsTurn(event)) spool.beginTurn(entry);
  const messages = MESSAGES_BY_EVENT[event];
  if (messages === 0 || (messages && spool.count(entry, messages) < (await settings()).every)) return undefined;
  if (event !== "SessionStart" || existsSync(entry.transcript ?? "")) spool.add(entry);
  if (endsTurn(event)) spool.endTurn(entry);
  // A new conversation is also the moment to catch up on what earlier ones missed.
  return messages ? "soon" : "now";
}

/** Starts the one background process that empties the spool, unless it is running. */
export async function startImport(home: string, environment: Environment): Promise<void> {
  const spool = new Spool(home);
  if (!spool.lock()) return;
  const { spawn } = await import("node:child_process");
  const args = [...process.execArgv, process.argv[1] ?? "", "hook", "--drain", "--home", home];
  const child = spawn(process.execPath, args, { env: environment, detached: true, stdio: "ignore", windowsHide: true });
  child.on("error", () => spool.unlock()).unref();
}

/** For a process that lasts as long as its host: it can put an import off, and capture the turns that never ended. */
export class OpenTurns {
  readonly #home: string;
  readonly #environment: Environment;
  readonly #open = new Map<string | undefined, SpoolEntry>();
  #putOff: NodeJS.Timeout | undefined;

  constructor(home: string, environment: Environment) {
    this.#home = home;
    this.#environment = environment;
  }

  follow(event: string, entry: SpoolEntry): void {
    if (beginsTurn(event)) this.#open.set(entry.conversation, entry);
    else if (endsTurn(event)) this.#open.delete(entry.conversation);
  }

  async capture(urgency: Urgency): Promise<void> {
    if (urgency === "soon") {
      this.#putOff ??= setTimeout(() => this.capture("now").catch(() => undefined), MID_TURN_DELAY_MS).unref();
      return;
    }
    clearTimeout(this.#putOff);
    this.#putOff = undefined;
    await startImport(this.#home, this.#environment);
  }

  async close(): Promise<void> {
    if (this.#open.size === 0 && !this.#putOff) return;
    const spool = new Spool(this.#home);
    for (const entry of this.#open.values()) {
      spool.add(entry);
      spool.endTurn(entry);
    }
    await this.capture("now");
  }
}
