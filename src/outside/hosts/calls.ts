import { judgeRun, unwrap } from "../sources/command-outcome.ts";
import { addWork, digest } from "../sources/conversation.ts";
import { type MessageRecord, TOOL } from "../sources/records.ts";
import { stepText, todoText } from "../sources/step-text.ts";
import { commandOf, type ToolCall, type Work, workOfCall } from "../sources/work.ts";

const MOST_EDITED = 20;
/** A call with no result after this many more messages never gets one. */
const MOST_MESSAGES_AWAITED = 8;

export type Result = Pick<ToolCall, "output" | "failed" | "exit">;

/** What `Calls` needs of the conversation that is being read. */
export interface CallState {
  id?: string;
  /** While a fork repeats another conversation: that one's id. */
  parent?: string;
  branch?: string;
  /** How many messages came before. */
  count: number;
  /** The files changed since the last command, and when the first of them was. */
  edited?: string[];
  editedSince?: number;
}

interface Deed {
  message: MessageRecord | undefined;
  work: Work;
}

interface Pending {
  call: ToolCall;
  deed: Deed;
  count: number;
  step?: MessageRecord;
}

/**
 * Turns a conversation's tool calls into its steps, and into the work of its messages. A call counts as work as soon as
 * it is made, and its result on a later line has the last word.
 */
export class Calls {
  #deeds: Deed[] = [];
  readonly #pending = new Map<string, Pending>();
  readonly #todos = new Set<string>();
  readonly #state: CallState;
  readonly #keep: (step: MessageRecord) => void;

  constructor(state: CallState, keep: (step: MessageRecord) => void) {
    this.#state = state;
    this.#keep = (step) => keep(state.branch ? Object.assign(step, { work: { branch: state.branch } }) : step);
  }

  /** Whether a result may still come, for which a later read will need its call. */
  get isWaiting(): boolean {
    for (const [id, { count }] of this.#pending) {
      if (this.#state.count - count <= MOST_MESSAGES_AWAITED) return true;
      this.#pending.delete(id);
    }
    return false;
  }

  add(message: MessageRecord | undefined, work: Work): void {
    this.#deeds.push({ message, work });
    this.#noteEdits(work);
  }

  call(message: MessageRecord | undefined, id: string | undefined, call: ToolCall): void {
    const deed = { message, work: workOfCall(call) };
    this.#deeds.push(deed);
    this.#keepTodos(deed.work);
    if (id) this.#pending.set(id, { call, deed, count: this.#state.count });
  }

  /** With `goesOn`, the command is still running, and a later answer replaces this one. */
  answer(id: string | undefined, result: Result, goesOn = false): Work | undefined {
    const pending = this.#pending.get(id ?? "");
    if (!id || !pending) return undefined;
    if (!goesOn) this.#pending.delete(id);
    const call = { ...pending.call, ...result };
    const run = commandOf(call);
    const judged = run && judgeRun({ ...result, command: run.command });
    const work = workOfCall(
      judged
        ? {
            ...call,
            output: result.output && (/git|checkout/.test(run.command) ? unwrap(result.output).text : ""),
            failed: result.output !== undefined && judged.outcome !== "worked",
          }
        : call,
    );
    pending.deed.work = work;
    // What the user declined, or the host cancelled, is nothing that the agent did.
    if (judged && !run.isPatch && (judged.outcome !== "refused" || judged.error)) {
      pending.step ??= this.#newStep(`${id}:${digest(run.command)}`, call);
      pending.step.text = stepText({ ...run, ...judged }, work.commits);
      pending.step.step = { ...pending.step.step, outcome: judged.outcome };
    }
    this.#noteEdits(work);
    return work;
  }

  /** For a host that writes a call together with its result, or writes no results. */
  complete(message: MessageRecord | undefined, id: string, call: ToolCall): Work | undefined {
    this.call(message, id, call);
    return this.answer(id, { output: call.output, failed: call.failed, exit: call.exit });
  }

  /** Records on each message what was done after it. */
  settle(): void {
    for (const { message, work } of this.#deeds) addWork(message, work);
    this.#deeds = [];
  }

  #newStep(name: string, { time, scope = time }: ToolCall): MessageRecord {
    const { edited, editedSince: since } = this.#state;
    Object.assign(this.#state, { edited: undefined, editedSince: undefined });
    const step = { key: `step:${scope}:${name}`, speaker: TOOL, text: "", time, step: { edited, since } };
    this.#keep(step);
    return step;
  }

  #noteEdits({ files = [], until }: Work): void {
    if (files.length === 0) return;
    this.#state.edited = [...new Set([...(this.#state.edited ?? []), ...files])].slice(-MOST_EDITED);
    this.#state.editedSince ??= until;
  }

  /** A list is written again at every change, and each of its items is kept once. */
  #keepTodos({ todos = [], todoChanges = [], until: time }: Work): void {
    for (const { text } of [...todos, ...todoChanges]) {
      if (!text?.trim() || this.#todos.has(text)) continue;
      this.#todos.add(text);
      const key = `todo:${this.#state.parent ?? this.#state.id}:${digest(text)}`;
      this.#keep({ key, speaker: TOOL, text: todoText(text), time, step: {} });
    }
  }
}
