import type { Log } from "./log.ts";

/** A line of a log in which each line names the one that it follows. */
export interface Node {
  id: string | undefined;
  /** Null for a root. */
  parent: unknown;
  /** A `preamble` is written just before a prompt, in its place in the tree. A `rewind` says that the user went back. */
  role: "prompt" | "preamble" | "rewind" | "other";
}

/** A prompt and all that came of it. */
interface Turn {
  before: Turn | undefined;
  after: Turn[];
  /** The number of its first line. */
  opened: number;
  keys: string[];
  isUndone: boolean;
}

/**
 * Finds the turns that the user rewound. A prompt that goes on from a line of an earlier turn takes back the turns that
 * were opened since that line. Parallel results and hooks' lines fork the tree too, but only within a turn.
 */
export class Turns {
  readonly #lines = new Map<unknown, { turn: Turn; number: number }>();
  readonly #root: Turn = { before: undefined, after: [], opened: 0, keys: [], isUndone: false };
  #current = this.#root;
  #count = 0;
  #roots = 0;
  #isLinked = false;

  /** `from` is the length of the log's keys before this line added its own. */
  follow(log: Log, { id, parent, role }: Node, from: number): void {
    // A resumed conversation may write a line again.
    if (!id || this.#lines.has(id)) return;
    const isFirst = this.#count++ === 0;
    const known = this.#lines.get(parent);
    this.#isLinked ||= typeof parent === "string";
    log.lacksStart ||= role !== "other" && !isFirst && !known && this.#isLinked;
    // A compaction makes a new root too, but with no prompt. After one, a root may mean anything.
    const restarts = parent === null && role !== "other" && this.#isLinked && this.#roots === 1;
    if (parent === null && !restarts) this.#roots++;
    const anchor = known ?? (restarts ? { turn: this.#root, number: 0 } : { turn: this.#current, number: this.#count });
    let { turn } = anchor;
    if (role === "prompt" || role === "rewind") this.#goBackTo(log, turn, anchor.number);
    if (role === "prompt") {
      turn = { before: turn, after: [], opened: this.#count, keys: [], isUndone: false };
      anchor.turn.after.push(turn);
    }
    if (role === "prompt" || role === "rewind") this.#current = turn;
    turn.keys.push(...log.keys.slice(from));
    this.#lines.set(id, { turn, number: role === "preamble" ? anchor.number : this.#count });
  }

  #goBackTo(log: Log, turn: Turn, number: number): void {
    // Two terminals can carry on one conversation, and then both branches happened.
    if (turn.isUndone) {
      for (let back: Turn | undefined = turn; back?.isUndone; back = back.before) {
        back.isUndone = false;
        for (const key of back.keys) log.undone.delete(key);
      }
      return;
    }
    const abandoned = turn.after.filter(({ opened }) => opened > number);
    for (let one = abandoned.pop(); one; one = abandoned.pop()) {
      if (one.isUndone) continue;
      one.isUndone = true;
      for (const key of one.keys) log.undone.add(key);
      abandoned.push(...one.after);
    }
  }
}

export const newTurns = (): Turns => new Turns();
