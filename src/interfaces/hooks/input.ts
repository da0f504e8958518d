import { parseArgs } from "node:util";
import { isHost } from "../../outside/hosts/names.ts";
import { type JsonObject, objectOf, stringOf, tryJson } from "../../outside/sources/json.ts";

const INPUT_TIMEOUT = 3000;

export interface HookFlags {
  host?: string;
  agent?: string;
  home?: string;
  /** Answers one event a line until stdin closes, for a host's plugin. */
  stay?: boolean;
  /** Imports what the spool holds. Hooks start this in the background. */
  drain?: boolean;
  /** For a host whose events do not name themselves. */
  name?: string;
}

/** Lenient, because a usage error's exit code would block the user's prompt. */
export function parseFlags(args: string[]): HookFlags {
  const text = { type: "string" } as const;
  const { values, positionals } = parseArgs({
    args,
    strict: false,
    options: { host: text, harness: text, agent: text, home: text, event: text },
  });
  return {
    host: stringOf(values.host ?? values.harness) ?? positionals.find(isHost),
    agent: stringOf(values.agent),
    home: stringOf(values.home),
    name: stringOf(values.event),
    stay: values.stay === true,
    drain: values.drain === true,
  };
}

/** The event on stdin, which some hosts never close. */
export function readInput(): Promise<JsonObject> {
  return new Promise((resolve) => {
    let text = "";
    // Trimming takes off byte order marks, of which Cursor on Windows can send two.
    const parsed = (): unknown => tryJson(text.trimStart());
    const finish = (value: unknown): void => {
      clearTimeout(timer);
      process.stdin.destroy();
      resolve(objectOf(value));
    };
    const giveUp = (): void => finish(parsed());
    const timer = setTimeout(giveUp, INPUT_TIMEOUT);
    // Always UTF-8, whatever the console's code page, and a character may straddle two reads.
    process.stdin.setEncoding("utf8").on("end", giveUp).on("error", giveUp);
    process.stdin.on("data", (piece: string) => {
      text += piece;
      const value = /\}\s*$/.test(piece.slice(-10)) && parsed();
      if (value) finish(value);
    });
  });
}
