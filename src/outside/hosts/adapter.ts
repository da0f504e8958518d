import type { Environment } from "../../store/settings/settings.ts";
import type { JsonObject } from "../sources/json.ts";
import type { Source } from "../sources/source.ts";
import type { LogFormat } from "./log.ts";
import type { Change } from "./setup/change.ts";
import type { Target } from "./setup/entries.ts";

/** The MCP tool that hooks call. It is not listed, so no model sees it. */
export const HOOK_TOOL = "hook";

/** What a hook has for the host. */
export interface Answer {
  /** For the model. */
  context: string;
  /** One line for the user. */
  notice?: string;
  /** For a plugin: the messages after which it should have a conversation captured. */
  every?: number;
}

/**
 * All that haima knows of one host. Every hook loads every adapter, so an adapter imports little,
 * and fetches its set-up and its readers when they are wanted.
 */
export interface Adapter {
  /** The variables that move its files. None may hold a secret. */
  variables: string[];
  /** The folder of its history. Where this exists, the host is installed. */
  root(environment: Environment): string;
  /** The files that hold its conversations, and none of the settings or tool output stored beside them. */
  history(root: string, environment: Environment): string[];
  /** Other files that the conversation in this transcript may have written. */
  beside?(transcript: string, root: string, environment: Environment): string[];
  /** For a host that keeps all conversations in one file: the cursor that reads these, and any changed since a time. */
  part?(conversations: string[], since?: number): Promise<string>;
  readers(): Promise<(LogFormat | Source)[]>;
  changes(target: Target): Promise<Change[]>;
  /** What the user should know after setup. */
  note?: string;
  /** From this version on, its hooks can call a tool of the running MCP server. */
  callsServer?: { program: string; since: string };
  /** Puts an event into Claude Code's names and fields. For a command it may add `exit_code`, or `has_no_status`. */
  event?(input: JsonObject): JsonObject;
  /** The line or lines that a hook prints, unless in Claude Code's form. `name` is the host's own for the event. */
  reply?(name: string, answer: Answer): unknown;
  /** Its events come from a plugin in `plugins/`, which keeps one process running. */
  hasPlugin?: boolean;
}
