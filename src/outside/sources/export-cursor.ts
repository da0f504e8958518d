import { digest } from "./conversation.ts";
import { arrayOf, stringOf, tryJson } from "./json.ts";
import type { CursorRecord } from "./records.ts";
import type { ReadOptions, SourceFile } from "./source.ts";

/** Where an interrupted read of an export stopped. Another export saved under the same name starts afresh. */
export class Resume {
  /** How many items were finished. */
  readonly done: number = 0;
  /** The cursor of the item that was under way. */
  readonly within: string | undefined;
  readonly #fingerprint: string;

  constructor(file: SourceFile, options: ReadOptions) {
    this.#fingerprint = `${file.size}:${digest(file.head)}`;
    const [fingerprint, done, within] = arrayOf(tryJson(options.cursor ?? ""));
    if (fingerprint === this.#fingerprint) [this.done, this.within] = [Number(done), stringOf(within)];
  }

  after(done: number, within?: string): CursorRecord {
    return { kind: "cursor", cursor: JSON.stringify([this.#fingerprint, done, within]) };
  }

  /** A finished file is read again only if it changed, and then from its start. */
  finished(): CursorRecord {
    return this.after(0);
  }
}
