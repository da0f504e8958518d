import { LENGTH_BITS, STEP, TRAIT_COUNT, TRAITS } from "./segment.ts";

function grown(array: Int32Array, size: number): Int32Array {
  if (array.length >= size) return array;
  const larger = new Int32Array(Math.max(size, Math.ceil(array.length * 1.5)));
  larger.set(array);
  return larger;
}

/** The traits of every passage, by number. A group is a conversation. 0 stands for none. */
export class PassageTable {
  length: Int32Array = new Int32Array(1);
  /** See style.ts. */
  style: Int32Array = new Int32Array(1);
  group: Int32Array = new Int32Array(1);
  /** The hash of its id. */
  conversation: Int32Array = new Int32Array(1);
  speaker: Int32Array = new Int32Array(1);
  minute: Int32Array = new Int32Array(1);
  project: Int32Array = new Int32Array(1);
  previous: Int32Array = new Int32Array(1);
  next: Int32Array = new Int32Array(1);
  readonly groupLength: number[] = [0];
  /** Each group's last passage. */
  readonly groupEnd: number[] = [0];
  readonly speakers = new Set<number>();
  /** One past the highest number held. */
  end = 1;
  /** The last change of project that `project` has followed. */
  lastMove = -1;
  passages = 0;
  totalLength = 0;
  steps = 0;
  /** The passages that are in a conversation, and their length. */
  grouped = 0;
  totalGroupLength = 0;
  readonly #lastOfConversation = new Map<number, number>();

  /** Takes a segment's traits, of which those below `end` are held already. */
  append(base: number, traits: Int32Array): void {
    const end = base + traits.length / TRAIT_COUNT;
    for (const name of [
      "length",
      "style",
      "group",
      "conversation",
      "speaker",
      "minute",
      "project",
      "previous",
      "next",
    ] as const) {
      this[name] = grown(this[name], end);
    }
    for (let num = Math.max(base, this.end); num < end; num++) {
      const at = (num - base) * TRAIT_COUNT;
      const length = traits[at + TRAITS.length]! & (2 ** LENGTH_BITS - 1);
      if (length === 0) continue;
      const conversation = traits[at + TRAITS.conversation]!;
      this.length[num] = length;
      this.style[num] = traits[at + TRAITS.length]! >>> LENGTH_BITS;
      this.conversation[num] = conversation;
      this.speaker[num] = traits[at + TRAITS.speaker]!;
      this.minute[num] = traits[at + TRAITS.minute]!;
      this.project[num] = traits[at + TRAITS.project]!;
      this.totalLength += length;
      this.passages += 1;
      // A step does not come between a question and its answer.
      if (this.speaker[num] === STEP) this.steps += 1;
      else if (conversation !== 0) this.#link(num, conversation);
    }
    this.end = Math.max(this.end, end);
  }

  /** The group of a step's conversation, of which it is no member. */
  groupAround(num: number): number {
    return this.group[this.#lastOfConversation.get(this.conversation[num]!) ?? 0]!;
  }

  /** A conversation may go on after other writes, so neighbours are not always numbered in a row. */
  #link(num: number, conversation: number): void {
    const previous = this.#lastOfConversation.get(conversation) ?? 0;
    const group = previous === 0 ? this.groupLength.push(0) - 1 : this.group[previous]!;
    if (previous !== 0) this.next[previous] = num;
    this.groupEnd[group] = num;
    this.previous[num] = previous;
    this.group[num] = group;
    this.groupLength[group]! += this.length[num]!;
    this.grouped += 1;
    this.totalGroupLength += this.length[num]!;
    this.speakers.add(this.speaker[num]!);
    this.#lastOfConversation.set(conversation, num);
  }
}
