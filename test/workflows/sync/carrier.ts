import { existsSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const CONFLICT_NAMES = [
  (name) => name.replace(/(\.\w+)$/, " (laptop's conflicted copy 2026-03-01)$1"),
  (name) => name.replace(/(\.\w+)$/, ".sync-conflict-20260301-093000-ABCDEFG$1"),
  (name) => name.replace(/(\.\w+)$/, " 2$1"),
];
const FAULTS = ["part", "zeros", "placeholder", "rename", "twice", ...Array(7)];

/** A bad sync program between copies of one folder: every file and deletion arrives in the end, in any order and shape. */
export class Carrier {
  copies = [];
  #past = [];

  constructor(random) {
    this.random = random;
  }

  add(path) {
    const inbox = this.#past.filter(({ name }) => this.copies.some(({ names }) => names.has(name)));
    this.copies.push({ path, names: new Set(), inbox });
    return this.copies.at(-1);
  }

  /** Notices what haima added to a copy or removed from it. Returns how many files that was. */
  collect(copy) {
    const names = new Set(readdirSync(copy.path).filter((name) => !name.endsWith(".tmp")));
    const added = [...names]
      .filter((name) => !copy.names.has(name))
      .map((name) => ({ name, bytes: readFileSync(join(copy.path, name)) }));
    const events = [...added, ...[...copy.names].filter((name) => !names.has(name)).map((name) => ({ name }))];
    copy.names = names;
    this.#past.push(...added);
    for (const other of this.copies) if (other !== copy) other.inbox.push(...events);
    return events.length;
  }

  #put(copy, name, bytes) {
    if (bytes) writeFileSync(join(copy.path, name), bytes);
    else rmSync(join(copy.path, name), { force: true });
    copy.names[bytes ? "add" : "delete"](name);
  }

  #arrive(copy, { name, bytes }, as = name) {
    if (existsSync(join(copy.path, `.${name}.icloud`))) this.#put(copy, `.${name}.icloud`);
    this.#put(copy, as, bytes);
  }

  /** Some of what is on its way, with faults. */
  deliverSome(copy) {
    const pick = (items) => items[Math.floor(this.random() * items.length)];
    for (let count = Math.ceil(copy.inbox.length * this.random() * 2); count > 0 && copy.inbox.length > 0; count--) {
      const [event] = copy.inbox.splice(Math.floor(this.random() * copy.inbox.length), 1);
      const { name, bytes } = event;
      const fault = bytes && !copy.names.has(name) ? pick(FAULTS) : undefined;
      const cut = bytes?.subarray(0, Math.floor(this.random() * (bytes.length - 2)));
      if (fault === "part") this.#put(copy, name, cut);
      else if (fault === "zeros") this.#put(copy, name, Buffer.concat([cut], bytes.length));
      else if (fault === "placeholder") this.#put(copy, `.${name}.icloud`, Buffer.from("bplist00"));
      else this.#arrive(copy, event, fault === "rename" ? pick(CONFLICT_NAMES)(name) : name);
      if (fault === "twice") this.#put(copy, pick(CONFLICT_NAMES)(name), bytes);
      if (fault === "part" || fault === "zeros" || fault === "placeholder") copy.inbox.push(event);
    }
    // A file that was deleted long ago comes back, as from a machine that was switched off.
    if (this.random() < 0.1 && this.#past.length > 0) this.#arrive(copy, pick(this.#past));
  }

  /** Cuts a file short wherever it is, and wherever it is yet to arrive. */
  damage(name, length) {
    for (const event of this.#past) if (event.name === name) event.bytes = event.bytes.subarray(0, length);
    const id = /-(f\w{15})/.exec(name)[1];
    for (const { path } of this.copies)
      for (const file of readdirSync(path).filter((one) => one.includes(id))) truncateSync(join(path, file), length);
  }

  deliverAll(copy) {
    for (const event of copy.inbox.splice(0)) this.#arrive(copy, event);
  }
}
