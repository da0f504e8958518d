import { TRAIT_COUNT, TRAITS } from "./segment.ts";

function grown(array: Int32Array, size: number): Int32Array {
  if (array.length >= size) return array;
  const larger = new Int32Array(Math.max(size, Math.ceil(array.length * 1.5)));
  larger.set(array);
  return larger;
}

/** The traits of every passage, by number. A group is a conversation, or one memory outside any. 0 stands for none. */
export class PassageTable {
  length: Int32Array = new Int32Array(1);
  group: Int32Array = new Int32Array(1);
  speaker: Int32Array = new Int32Array(1);
  minute: Int32Array = new Int32Array(1);
  project: Int32Array = new Int32Array(1);
  previous: Int32Array = new Int32Array(1);
  next: Int32Array = new Int32Array(1);
  readonly groupLength: number[] = [];
  readonly speakers = new Set<number>();
  /** One past the highest number held. */
  end = 1;
  passages = 0;
  totalLength = 0;
  readonly #lastOfConversation = new Map<number, number>();
  #lastKey = -1;
  #last = 0;

  /** Takes a segment's traits, of which those below `end` are held already. */
  append(base: number, traits: Int32Array): void {
    const end = base + traits.length / TRAIT_COUNT;
    for (const name of ["length", "group", "speaker", "minute", "project", "previous", "next"] as const) {
      this[name] = grown(this[name], end);
    }
    for (let num = Math.max(base, this.end); num < end; num++) {
      const at = (num - base) * TRAIT_COUNT;
      const length = traits[at + TRAITS.length]!;
      if (length === 0) continue;
      const key = traits[at + TRAITS.group]!;
      const speaker = traits[at + TRAITS.speaker]!;
      // A document's passages are stored in a row, while a conversation may go on after other writes.
      const previous = key === this.#lastKey ? this.#last : speaker ? (this.#lastOfConversation.get(key) ?? 0) : 0;
      const isLinked = this.length[previous]! > 0;
      const group = isLinked ? this.group[previous]! : this.groupLength.push(0) - 1;
      if (isLinked) [this.previous[num], this.next[previous]] = [previous, num];
      if (speaker) this.#lastOfConversation.set(key, num);
      if (speaker) this.speakers.add(speaker);
      this.#lastKey = key;
      this.#last = num;
      this.length[num] = length;
      this.group[num] = group;
      this.speaker[num] = speaker;
      this.minute[num] = traits[at + TRAITS.minute]!;
      this.project[num] = traits[at + TRAITS.project]!;
      this.groupLength[group]! += length;
      this.totalLength += length;
      this.passages += 1;
    }
    this.end = Math.max(this.end, end);
  }
}
