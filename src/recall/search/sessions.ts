import { PASSAGE_LENGTH } from "../../base/text/passages.ts";
import { ASSISTANT, USER } from "../../memory/keyword-index/build.ts";
import { STEP } from "../../memory/keyword-index/segment.ts";
import { unpackStyle } from "../../memory/keyword-index/style.ts";
import type { PassageTable } from "../../memory/keyword-index/table.ts";
import type { Features, Genre } from "./features.ts";

export { ASSISTANT, USER };

export function hasSessions({ speakers }: PassageTable): boolean {
  return speakers.has(ASSISTANT) || speakers.has(USER);
}

export function genreOf({ group, speaker }: PassageTable, num: number): Genre {
  if (group[num] === 0) return speaker[num] === STEP ? "step" : "document";
  return speaker[num] === USER || speaker[num] === ASSISTANT ? "session" : "chat";
}

/** An exchange is what the person asked and all that the agent said until the person spoke again. */
export interface Exchange {
  /** How many passages the request has, and the reply. */
  asked: number;
  replied: number;
  /** The reply's last passage. */
  last: number;
}

/** The exchanges of a store's sessions, kept up with its table of passages. */
export class Exchanges {
  /** Place 0 stands for none. */
  readonly all: Exchange[] = [{ asked: 0, replied: 0, last: 0 }];
  readonly lengths: number[] = [0];
  /** By passage: its exchange, and its place in its turn. */
  of: Int32Array = new Int32Array(1);
  #place: Int32Array = new Int32Array(1);
  totalLength = 0;
  #end = 1;

  catchUp(table: PassageTable): this {
    const { end, speaker, previous, length } = table;
    if (this.of.length < end) {
      const [of, place] = [new Int32Array(length.length), new Int32Array(length.length)];
      of.set(this.of);
      place.set(this.#place);
      [this.of, this.#place] = [of, place];
    }
    for (let num = this.#end; num < end; num++) {
      if (genreOf(table, num) !== "session") continue;
      const before = previous[num]!;
      const goesOn = this.of[before] !== 0 && (speaker[num] === ASSISTANT || speaker[before] === USER);
      this.of[num] = goesOn ? this.of[before]! : this.all.push({ asked: 0, replied: 0, last: 0 }) - 1;
      const exchange = this.all[this.of[num]!]!;
      this.#place[num] = speaker[num] === USER ? exchange.asked++ : exchange.replied++;
      if (speaker[num] === ASSISTANT) exchange.last = num;
      this.lengths[this.of[num]!] = (this.lengths[this.of[num]!] ?? 0) + length[num]!;
      this.totalLength += length[num]!;
    }
    this.#end = end;
    return this;
  }

  turnLength(num: number, isUser: boolean): number {
    const { asked, replied } = this.all[this.of[num]!]!;
    return isUser ? asked : replied;
  }

  /** 1 for the last passage of a reply, a half for the one before it, and so on. */
  closing(num: number): number {
    return 1 / (this.turnLength(num, false) - this.#place[num]!);
  }
}

const known = new WeakMap<PassageTable, Exchanges>();

export function exchangesOf(table: PassageTable): Exchanges {
  if (!known.has(table)) known.set(table, new Exchanges());
  return known.get(table)!.catchUp(table);
}

/** Sets what a passage of a session is, whatever the question. */
export function withSessionTraits(features: Features, table: PassageTable, num: number): Features {
  const exchanges = exchangesOf(table);
  const isUser = table.speaker[num] === USER;
  unpackStyle(table.style[num]!, features);
  features.user = Number(isUser);
  features.closing = isUser ? 0 : exchanges.closing(num);
  features.brevity = Math.max(0, 1 - table.length[num]! / (PASSAGE_LENGTH / 2));
  features.turn = Math.log(exchanges.turnLength(num, isUser)) / 4;
  return features;
}
