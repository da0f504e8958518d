import { deflateRawSync, inflateRawSync } from "node:zlib";

const FILES_A_GROUP = 5_000;

/** The paths that a walk found, in order. Full groups are kept packed, since a million strings would fill the heap. */
export class FoundFiles {
  count = 0;
  readonly #packed: Buffer[] = [];
  #open: string[] = [];

  add(path: string): void {
    this.count += 1;
    if (this.#open.push(path) < FILES_A_GROUP) return;
    this.#packed.push(deflateRawSync(this.#open.join("\0"), { level: 1 }));
    this.#open = [];
  }

  *groups(): Iterable<string[]> {
    for (const group of this.#packed) yield inflateRawSync(group).toString().split("\0");
    if (this.#open.length > 0) yield this.#open;
  }
}
