// Plays a developer's conversations in order, in this process, and keeps all that recall weighs at each prompt.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { invoke } from "../src/interfaces/app/invoke.ts";
import { openStore } from "../src/interfaces/app/open.ts";
import { situationOf } from "../src/recall/unasked/at-prompt.ts";
import { type Candidate, evidenceFor } from "../src/recall/unasked/evidence.ts";
import { nearInMeaning } from "../src/recall/unasked/meaning.ts";
import { SENTENCE_WEIGHTS, type Signals } from "../src/recall/unasked/weights.ts";
import type { Caller } from "../src/store/runtime/caller.ts";
import { closeRuntime, createContext, type Runtime } from "../src/store/runtime/context.ts";
import { loadConfig } from "../src/store/settings/load.ts";
import { scratchFolder } from "./measure.ts";
import type { Conversation, Haystack, Need } from "./suites.ts";

const HOUR = 3_600_000;
const PROJECT = "project";

export const FEATURES = Object.keys(SENTENCE_WEIGHTS) as (keyof typeof SENTENCE_WEIGHTS)[];

export interface Turn {
  text: string;
  need: Need | undefined;
  isQuiet: boolean;
  /** Undefined for thanks and set phrases. */
  signals: Signals | undefined;
  candidates: Omit<Candidate, "features">[];
  /** A row for each candidate. */
  features: Float32Array;
}

export type WakeUp = { layer: string; text: string; source: string | null }[];

export interface Played {
  wakeUp: WakeUp;
  turns: Turn[];
}

/** As Claude Code writes it. */
export function transcriptOf({ id: sessionId, messages }: Conversation, began: number): string {
  const lines: object[] = [];
  const add = (type: string, content: unknown): void => {
    const [uuid, parentUuid] = [
      `${sessionId}-${lines.length}`,
      lines.length ? `${sessionId}-${lines.length - 1}` : null,
    ];
    const timestamp = new Date(began + lines.length * 500).toISOString();
    lines.push({ type, uuid, parentUuid, sessionId, cwd: "/project", timestamp, message: { role: type, content } });
  };
  for (const { id, speaker, text, tool, input, failed } of messages) {
    if (speaker !== "tool") add(speaker, speaker === "user" ? text : [{ type: "text", text }]);
    else {
      add("assistant", [{ type: "tool_use", id, name: tool, input }]);
      add("user", [{ type: "tool_result", tool_use_id: id, content: text, is_error: Boolean(failed) }]);
    }
  }
  return lines.map((line) => `${JSON.stringify(line)}\n`).join("");
}

export interface Replay {
  runtime: Runtime;
  caller: Caller;
  call(name: string, input: object): Promise<unknown>;
}

/** Calls `visit` before each conversation that has a label, with all the earlier ones stored. */
export async function replay<Result>(
  { conversations = [], moments = [], quiet = [] }: Haystack,
  visit: (store: Replay, conversation: Conversation) => Promise<Result>,
  root = scratchFolder(),
  settings: Record<string, string> = {},
): Promise<Result[]> {
  const ordered = conversations.toSorted((a, b) => a.time.localeCompare(b.time));
  const labelled = new Set([...moments.map(({ at }) => at), ...quiet]);
  let now = Date.UTC(2026, 0, 1);
  const runtime = await openStore(
    await loadConfig({ ...settings, HOME: root, HAIMA_HOME: join(root, "home") }),
    () => now,
  );
  const caller: Caller = { agent: "user", access: "owner", connection: "bench", place: { project: PROJECT } };
  const call: Replay["call"] = (name, input) => invoke(runtime, caller, name, input);
  const results: Result[] = [];
  const paths: string[] = [];
  for (const [n, conversation] of ordered.entries()) {
    const last = conversation.messages.findLastIndex(({ id }) => labelled.has(id));
    if (last >= 0 && paths.length > 0) await call("ingest", { paths: paths.splice(0), project: PROJECT });
    const messages = conversation.messages.slice(0, last + 1);
    if (last >= 0) results.push(await visit({ runtime, caller, call }, { ...conversation, messages }));
    paths.push(join(root, `${n}.jsonl`));
    writeFileSync(paths.at(-1)!, transcriptOf(conversation, now));
    now += HOUR;
  }
  await closeRuntime(runtime);
  return results;
}

export async function turnsOf(
  { runtime, caller }: Replay,
  { id, messages }: Conversation,
  labels: Haystack,
): Promise<Turn[]> {
  const turns: Turn[] = [];
  for (const { id: at, text } of messages.filter(({ speaker }) => speaker === "user")) {
    const context = createContext(runtime, caller, "recall");
    const heard = { lines: [], prompts: turns.length, wasWoken: true, compactedAt: 0 };
    const situation = await situationOf(context, { conversation: id, project: PROJECT, heard }, text);
    const { subject, query } = situation.prompt;
    let signals: Signals | undefined;
    const readsOn = async (given: Signals): Promise<boolean> => {
      signals = given;
      return true;
    };
    const inMeaning = context.config.embeddings.model ? await nearInMeaning(context, situation, query.text) : undefined;
    const candidates = subject.size > 0 ? await evidenceFor(context, situation, readsOn, inMeaning) : [];
    turns.push({
      text: text.slice(0, 200),
      need: labels.moments?.find((need) => need.at === at),
      isQuiet: labels.quiet?.includes(at) ?? false,
      signals,
      candidates: candidates.map(({ features: _, ...candidate }) => candidate),
      features: Float32Array.from(candidates.flatMap(({ features }) => FEATURES.map((name) => features[name]))),
    });
  }
  return turns;
}

async function cached<Value>(path: string, make: () => Promise<Value>): Promise<Value> {
  if (!existsSync(path)) writeFileSync(path, serialize(await make()));
  return deserialize(readFileSync(path));
}

/** Delete `NAME.turns` after a change to the features, and `NAME.wake-ups` after one to sleep or wake-up. */
export async function played(
  haystack: Haystack,
  cache: string,
  withWakeUp: boolean,
  model?: string,
): Promise<Played[]> {
  mkdirSync(cache, { recursive: true });
  const visit = async (store: Replay, conversation: Conversation): Promise<Turn[]> => {
    const [warning] = model ? ((await store.call("embed", {})) as { warnings: string[] }).warnings : [];
    if (warning) throw new Error(warning);
    return turnsOf(store, conversation, haystack);
  };
  const settings = model ? { HAIMA_EMBEDDINGS_MODEL: model, HAIMA_RECALL_TIMEOUT_SECONDS: "30" } : undefined;
  const turns = await cached(join(cache, `${haystack.id}${model ? ".meaning" : ""}.turns`), () =>
    replay(haystack, visit, scratchFolder(), settings),
  );
  const wakeUp = async ({ call }: Replay): Promise<WakeUp> => {
    await call("sleep", {});
    return ((await call("wake_up", {})) as { lines: WakeUp }).lines;
  };
  const wakeUps = withWakeUp
    ? await cached(join(cache, `${haystack.id}.wake-ups`), () => replay(haystack, wakeUp))
    : [];
  return turns.map((own, at) => ({ wakeUp: wakeUps[at] ?? [], turns: own }));
}
