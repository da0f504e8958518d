// A user of a Claude Code whose hooks can call the running server, in a home folder of their own.
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { transcriptOf } from "./histories.ts";
import { CLI } from "./measure.ts";
import type { Conversation } from "./suites.ts";

const MOST_EVENTS = 60;

export type HookEvent = { hook_event_name: string } & Record<string, unknown>;

export function eventsOf({ messages }: Conversation): HookEvent[] {
  const events = messages.flatMap(({ speaker, text, tool, input: tool_input, failed }): HookEvent[] => {
    if (speaker === "user") return [{ hook_event_name: "UserPromptSubmit", prompt: text }];
    if (tool !== "Bash") return [];
    if (failed) return [{ hook_event_name: "PostToolUseFailure", tool_input, error: text }];
    return [{ hook_event_name: "PostToolUse", tool_input, tool_response: { stdout: text } }];
  });
  return events.slice(0, MOST_EVENTS);
}

export class ClaudeUser {
  readonly home: string;
  readonly env: NodeJS.ProcessEnv;

  constructor(home: string) {
    const bin = join(home, "bin");
    this.home = home;
    this.env = { HOME: home, PATH: bin, HAIMA_AGENT: "claude-code", HAIMA_RECALL_TIMEOUT_SECONDS: "60" };
    mkdirSync(bin, { recursive: true });
    writeFileSync(join(bin, "claude"), "#!/bin/sh\necho 2.1.358\n", { mode: 0o755 });
  }

  /** The repository of this name, which is made if it is new. */
  project(name: string): string {
    const directory = join(this.home, name);
    mkdirSync(join(directory, ".git"), { recursive: true });
    writeFileSync(join(directory, ".git", "HEAD"), "ref: refs/heads/main\n");
    return directory;
  }

  logPath(project: string, conversation: string): string {
    return join(this.home, ".claude", "projects", project, `${conversation}.jsonl`);
  }

  /** Writes the host's log of a conversation, and returns its path. */
  log(project: string, conversation: Conversation, began: number): string {
    const path = this.logPath(project, conversation.id);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, transcriptOf(conversation, began).replace(/(?<![\w.])\/project\b/g, this.project(project)));
    return path;
  }

  node(args: string[], input = ""): string {
    const options = { env: this.env, cwd: this.home, input, encoding: "utf8" } as const;
    const { status, stdout, stderr } = spawnSync(process.execPath, args, options);
    if (status !== 0) throw new Error(stderr);
    return stdout;
  }

  haima(...args: string[]): string {
    return this.node([CLI, ...args]);
  }

  hook(event: HookEvent): string {
    return this.node([CLI, "hook", "--host", "claude-code"], JSON.stringify(event));
  }

  /** Stores and consolidates every logged conversation. It carries on where it was cut short. */
  setUp(): void {
    this.haima("mine", "--source", "claude-code");
    this.haima("sleep");
    this.haima("setup", "claude-code", "--yes");
  }

  async importEnded(): Promise<void> {
    while (spawnSync("ps", ["-ewwo", "args"], { encoding: "utf8" }).stdout.includes(`--home ${this.home}`))
      await pause(500);
  }
}
