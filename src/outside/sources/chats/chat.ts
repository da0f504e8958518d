import { digest, Gatherer, noMessages, Skips } from "../conversation.ts";
import { timeOf } from "../json.ts";
import type { MessageRecord, SourceRecord } from "../records.ts";
import type { ReadOptions } from "../source.ts";

export interface Said extends Omit<MessageRecord, "key"> {
  /** The app's own id. Without one, a message is known by its speaker, its text and `stamp`. */
  id?: string;
  /** The time in a form that does not depend on the reader's zone. Default: `time`. */
  stamp?: string | number;
}

/** One chat of a messenger. Without an `id` it goes by its title, or else by its first two speakers. */
export class Chat {
  readonly skips: Skips;
  readonly #app: string;
  readonly #id: string | undefined;
  readonly #repeats = new Map<string, number>();
  #title: string | undefined;
  #waiting: Said[] = [];
  #gathered: Gatherer | undefined;
  #unreadTime: string | undefined;

  constructor(app: string, { title, id, skips = new Skips() }: { title?: string; id?: string; skips?: Skips } = {}) {
    [this.#app, this.#title, this.#id, this.skips] = [app, title, id, skips];
  }

  get isEmpty(): boolean {
    return !this.#gathered && this.#waiting.length === 0;
  }

  /** Remembers a time that it cannot read, for the report. */
  timeOf(value: unknown, { timeZone, dateOrder }: ReadOptions): number | undefined {
    const time = timeOf(value, timeZone, dateOrder);
    if (value && time === undefined) this.#unreadTime ??= String(value).slice(0, 60);
    return time;
  }

  *add(said: Said): Iterable<SourceRecord> {
    if (!said.text.trim()) return this.skips.add("no text");
    this.#waiting.push(said);
    // The first two speakers stay the same as the chat grows.
    if (this.#title !== undefined || said.speaker !== this.#waiting[0]!.speaker) yield* this.#gather();
  }

  *#gather(): Iterable<SourceRecord> {
    this.#title ??= [...new Set(this.#waiting.map(({ speaker }) => speaker))].join(", ");
    const key = `${this.#app.toLowerCase()}:${this.#id ?? this.#title}`;
    for (const { id, speaker, text, time, stamp = time } of this.#waiting.splice(0)) {
      const content = id ?? digest(`${stamp}\n${speaker}\n${text}`);
      if (!id) this.#repeats.set(content, (this.#repeats.get(content) ?? 0) + 1);
      this.#gathered ??= new Gatherer({ key, title: this.#title });
      this.#gathered.add({ key: `${key}:${id ?? `${content}:${this.#repeats.get(content)}`}`, speaker, text, time });
      if (this.#gathered.full) yield* this.#gathered.flush();
    }
  }

  *finish(): Iterable<SourceRecord> {
    yield* this.#gather();
    if (!this.#gathered) throw noMessages(`a ${this.#app} chat`);
    yield* this.#gathered.flush();
    yield* this.skips.flush();
    if (this.#unreadTime) {
      const message = `Could not read times such as ${this.#unreadTime}. If day and month could be either way round, give --date-order.`;
      yield { kind: "warning", message };
    }
  }
}
