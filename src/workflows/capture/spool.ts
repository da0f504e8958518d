import { createHash } from "node:crypto";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import type { Host } from "../../outside/hosts/names.ts";
import { isHost } from "../../outside/hosts/names.ts";
import { objectOf, tryJson } from "../../outside/sources/json.ts";
import type { Environment } from "../../store/settings/settings.ts";

/** The holder touches the lock as it works. No process id is kept, since it could name a stranger by now. */
const LOCK_EXPIRY = 30_000;

/** Hooks of one event start together, and a host gives them ten seconds. */
const CLAIM_EXPIRY = 10_000;

function hashed(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 24);
}

/** False when the file exists. */
function createOnce(path: string, text: string): boolean {
  try {
    writeFileSync(path, text, { flag: "wx", mode: 0o600 });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw error;
  }
}

function pathsIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

function removeOlder(paths: string[], before: number): void {
  for (const path of paths) {
    if ((statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? before) < before)
      rmSync(path, { force: true, recursive: true });
  }
}

/** Says which conversation to read. It holds nothing that was said. */
export interface SpoolEntry {
  host: Host;
  agent: string;
  conversation?: string;
  transcript?: string;
  /** Where the host was working, for the exclusions. */
  folders?: string[];
  variables: Environment;
}

export interface Taken {
  /** Undefined when the file is not one that a hook wrote. */
  entry: SpoolEntry | undefined;
  time: number;
  done(): void;
  /** Keeps it for a person to look at, and out of the way. Returns where. */
  setAside(): string;
}

function entryOf(value: unknown): SpoolEntry | undefined {
  const given = objectOf(value);
  const { host, agent = host, conversation = "", transcript = "", folders = [], variables = {} } = given;
  if (!isHost(host) || !Array.isArray(folders) || objectOf(variables) !== variables) return undefined;
  const texts = [agent, conversation ?? "", transcript ?? "", ...folders, ...Object.values(objectOf(variables))];
  return texts.every((text) => typeof text === "string") ? ({ ...given, agent, variables } as SpoolEntry) : undefined;
}

/** A folder with one small file for each conversation that awaits capture, so it cannot grow with events. */
export class Spool {
  readonly folder: string;
  readonly #lock: string;
  readonly #turns: string;
  readonly #claims: string;

  constructor(home: string) {
    this.folder = join(home, "spool");
    this.#lock = join(this.folder, "lock");
    this.#turns = join(home, "hosts", "turns");
    this.#claims = join(home, "hosts", "claims");
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
  }

  #path({ host, conversation, transcript }: SpoolEntry, extension: string): string {
    return join(this.folder, `${host}-${hashed(`${conversation}\n${transcript}`)}.${extension}`);
  }

  #named(extension: RegExp): string[] {
    return readdirSync(this.folder)
      .filter((name) => extension.test(name))
      .map((name) => join(this.folder, name));
  }

  add(entry: SpoolEntry): void {
    const temporary = this.#path(entry, `${process.pid}.tmp`);
    writeFileSync(temporary, JSON.stringify(entry), { mode: 0o600 });
    renameSync(temporary, this.#path(entry, "json"));
    rmSync(this.#path(entry, "count"), { force: true });
  }

  /** Counts more messages since the conversation was last added, and returns the total. */
  count(entry: SpoolEntry, messages: number): number {
    appendFileSync(this.#path(entry, "count"), ".".repeat(messages), { mode: 0o600 });
    return statSync(this.#path(entry, "count")).size;
  }

  #turnPath(entry: SpoolEntry): string {
    return join(this.#turns, basename(this.#path(entry, "json")));
  }

  beginTurn(entry: SpoolEntry): void {
    mkdirSync(this.#turns, { recursive: true, mode: 0o700 });
    writeFileSync(this.#turnPath(entry), JSON.stringify(entry), { mode: 0o600 });
  }

  endTurn(entry: SpoolEntry): void {
    rmSync(this.#turnPath(entry), { force: true });
  }

  /** Not every event names the transcript. */
  #owedPath(entry: SpoolEntry): string {
    return this.#path({ ...entry, transcript: undefined }, "owed");
  }

  oweWakeUp(entry: SpoolEntry, isOwed: boolean): void {
    if (isOwed) writeFileSync(this.#owedPath(entry), "", { mode: 0o600 });
    else rmSync(this.#owedPath(entry), { force: true });
  }

  owesWakeUp(entry: SpoolEntry): boolean {
    return existsSync(this.#owedPath(entry));
  }

  /** The conversations that are in mid-turn or await capture, latest first. Nothing is taken. */
  unread(): { entry: SpoolEntry; time: number }[] {
    return [...pathsIn(this.#turns), ...this.#named(/\.(?:json|taken)$/)]
      .flatMap((path) => {
        try {
          const entry = entryOf(tryJson(readFileSync(path, "utf8")));
          return entry ? { entry, time: statSync(path).mtimeMs } : [];
        } catch {
          // The import has just finished with it.
          return [];
        }
      })
      .sort((a, b) => b.time - a.time);
  }

  /** Of the hooks that get one event, as the plugin's and setup's both do, only the first to claim it answers. */
  claim(event: string, hook: string): boolean {
    const path = join(this.#claims, hashed(event));
    mkdirSync(this.#claims, { recursive: true, mode: 0o700 });
    removeOlder([path], Date.now() - CLAIM_EXPIRY);
    return createOnce(path, hashed(hook)) || readFileSync(path, "utf8") === hashed(hook);
  }

  get hasNew(): boolean {
    return this.#named(/\.json$/).length > 0;
  }

  get waiting(): number {
    return this.#named(/\.(?:json|taken)$/).length;
  }

  /** Sets all entries aside, so that an event during their import is not lost with them. Each stays until `done`. */
  take(): Taken[] {
    for (const path of this.#named(/\.json$/)) renameSync(path, path.replace(/json$/, "taken"));
    return this.#named(/\.taken$/).map((path) => ({
      entry: statSync(path).isFile() ? entryOf(tryJson(readFileSync(path, "utf8"))) : undefined,
      time: statSync(path).mtimeMs,
      done: () => rmSync(path, { force: true }),
      setAside(): string {
        const aside = path.replace(/taken$/, `${Date.now()}.refused`);
        renameSync(path, aside);
        return aside;
      },
    }));
  }

  /** Removes expired claims, and what hooks that were killed left behind. */
  sweep(before: number): void {
    removeOlder([...this.#named(/\.(?:count|tmp|refused|owed)$/), ...pathsIn(this.#turns)], before);
    removeOlder(pathsIn(this.#claims), Date.now() - CLAIM_EXPIRY);
  }

  /** Two holders would only do the same work twice, so the race to replace an expired lock is harmless. */
  lock(): boolean {
    const held = statSync(this.#lock, { throwIfNoEntry: false });
    if (held && Math.abs(Date.now() - held.mtimeMs) > LOCK_EXPIRY) this.unlock();
    return createOnce(this.#lock, "");
  }

  keepLock(): void {
    appendFileSync(this.#lock, "");
    utimesSync(this.#lock, new Date(), new Date());
  }

  unlock(): void {
    rmSync(this.#lock, { force: true });
  }
}
