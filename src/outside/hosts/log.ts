import { isOwnPrompt } from "../providers/own-prompt.ts";
import { Gatherer, Skips } from "../sources/conversation.ts";
import { withoutInjected } from "../sources/injected.ts";
import type { JsonObject } from "../sources/json.ts";
import type { MessageRecord, SourceRecord } from "../sources/records.ts";
import type { SourceFile } from "../sources/source.ts";
import { partsOf, planKey } from "../sources/typed.ts";
import { type CallState, Calls } from "./calls.ts";

/** What a format must remember between lines. It is flat, and is saved in the cursor. */
export interface LogState extends CallState {
  title?: string;
  directory?: string;
  /** Why the whole log is left out, as for a sub-agent's. */
  ignored?: string;
  /** For the format's own use. */
  memo?: string;
  /** The id of the call that put a question to the user. */
  asking?: string;
  /** The repository's remote, where the log names it. */
  remote?: string;
  /** While a fork repeats its parent: when the latest of those lines was written, and when the parent began. */
  replay?: { written: number; began: number | undefined };
}

/** A host's append-only JSON Lines log of one conversation. */
export interface LogFormat {
  name: string;
  label: string;
  /** Given each of the first few whole lines. */
  recognises(line: JsonObject): boolean;
  /** For a first line too long to parse from the file's head. */
  opening: RegExp;
  take(line: JsonObject, log: Log): void;
  start?(file: SourceFile, log: Log): void;
  finish?(log: Log): void;
}

export class Log {
  readonly skips = new Skips();
  /** Messages that count only if the log turns out to have no others. */
  readonly spare: MessageRecord[] = [];
  readonly state: LogState;
  readonly calls: Calls;
  /** The keys of all that this read has met, in order. */
  readonly keys: string[] = [];
  /** The keys of what the user rewound. */
  readonly undone = new Set<string>();
  /** A line refers to an earlier one that this read has not met, so a read that resumed must begin again. */
  lacksStart = false;
  gathered = new Gatherer();
  /** The newest message of this read, which later lines may extend. */
  last: MessageRecord | undefined;
  /** For a log whose messages have no exact times: when it was begun and last written. */
  span: [from: number, to: number] | undefined;
  readonly #inherited = new Map<string, Gatherer>();
  readonly #host: string;
  readonly #scratch = new Map<unknown, unknown>();

  constructor(host: string, state: LogState) {
    this.#host = host;
    this.state = state;
    this.calls = new Calls(state, (step) => {
      if (!state.ignored) this.#keep(step);
    });
  }

  /** What a format keeps for the length of one read. It is made at the first asking. */
  scratch<Kept>(make: () => Kept): Kept {
    if (!this.#scratch.has(make)) this.#scratch.set(make, make());
    return this.#scratch.get(make) as Kept;
  }

  add(message: MessageRecord): void {
    const text = withoutInjected(message.text);
    if (this.state.count === 0 && isOwnPrompt(text)) this.state.ignored = "haima's own chat";
    if (this.state.ignored) this.skips.add(this.state.ignored);
    else if (text.trim()) {
      const parts = partsOf({ ...message, text }, (plan) => this.keyOfPlan(plan));
      for (const part of parts) this.#keep(part);
      this.last = parts[0];
      if (this.state.branch) this.calls.add(this.last, { branch: this.state.branch });
      this.state.count++;
    }
  }

  /** For words that came through a tool or from another agent. They are not counted, as some keys hold the count. */
  addAside(message: MessageRecord): void {
    const text = withoutInjected(message.text).trim();
    if (text && !this.state.ignored) this.#keep({ ...message, text });
  }

  keyOfPlan(plan: string): string {
    return planKey(this.#host, this.state.directory, plan);
  }

  /** Takes back all that was met since `keys` had this length. */
  undoFrom(length: number): void {
    for (const key of this.keys.slice(length)) this.undone.add(key);
  }

  get isFull(): boolean {
    return [this.gathered, ...this.#inherited.values()].some(({ full }) => full);
  }

  /** What was gathered since the last flush. `name` is a title that the host keeps outside the log. */
  *flush(name: string | undefined): Iterable<SourceRecord> {
    const { id, title, directory, remote } = this.state;
    const keyOf = (own: string | undefined): string | undefined => own && `${this.#host}:${own}`;
    const standing = (gathered: Gatherer): MessageRecord[] => {
      const all = gathered.take();
      const kept = all.filter(({ key }) => !this.undone.has(key ?? ""));
      if (kept.length < all.length) this.skips.add("rewound or repeated", all.length - kept.length);
      return kept;
    };
    this.calls.settle();
    const common = {
      kind: "conversation",
      directory,
      ...(remote && { remote }),
      ...(this.span && { span: this.span }),
    } as const;
    for (const [parent, gathered] of this.#inherited) {
      const messages = standing(gathered);
      if (messages.length > 0) yield { ...common, key: keyOf(parent), inherited: true, messages };
    }
    const messages = standing(this.gathered);
    const undone = this.undone.size > 0 && { undone: [...this.undone] };
    if (messages.length > 0 || undone) yield { ...common, key: keyOf(id), title: name ?? title, ...undone, messages };
    // Its work may go on, so the newest message comes again in the next record.
    this.last &&= { ...this.last };
    if (this.last) this.#gathererNow().add(this.last);
  }

  #gathererNow(): Gatherer {
    const { parent } = this.state;
    if (parent && !this.#inherited.has(parent)) this.#inherited.set(parent, new Gatherer());
    return this.#inherited.get(parent ?? "") ?? this.gathered;
  }

  #keep(message: MessageRecord): void {
    this.#gathererNow().add(message);
    if (!message.key) return;
    this.keys.push(message.key);
    this.undone.delete(message.key);
  }
}
