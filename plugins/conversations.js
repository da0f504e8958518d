import { spawn } from "node:child_process";

const REPLY_TIMEOUT = 10_000;
const REMEMBERED = 200;

/**
 * Starts haima. The host may run in Bun or Electron, so `process.execPath` cannot stand in for Node.
 * @param {string[]} command
 * @param {import("node:child_process").SpawnOptions} options
 */
export function start([program, ...args], options) {
  const child = spawn(program, args, { windowsHide: true, ...options });
  child.on("error", () => {});
  child.stdin?.on("error", () => {});
  return child;
}

/** Turns a host's events into calls of `haima hook`. Nothing here throws into the host. */
export class Conversations {
  #hook;
  #open = new Map();

  /** @param {string[]} hook The command line of `haima hook`. */
  constructor(hook) {
    this.#hook = hook;
  }

  /** @param {string} id @param {string} [directory] */
  get(id, directory) {
    if (!this.#open.has(id)) this.#open.set(id, new Conversation(this.#hook, { session_id: id, cwd: directory }));
    if (this.#open.size > REMEMBERED) this.close(this.#open.keys().next().value);
    return this.#open.get(id);
  }

  /** @param {string} id */
  close(id) {
    this.#open.get(id)?.idle();
    this.#open.delete(id);
  }

  closeAll() {
    for (const id of this.#open.keys()) this.close(id);
  }
}

class Conversation {
  #hook;
  #fields;
  #wakeUp;
  #pending;
  #messages = new Set();
  #every = Number.POSITIVE_INFINITY;
  #recall = false;

  /** @param {string[]} hook @param {object} fields */
  constructor(hook, fields) {
    this.#hook = hook;
    this.#fields = fields;
  }

  /** @param {string} name @param {object} [fields] @returns {Promise<string>} */
  #ask(name, fields) {
    return new Promise((resolve) => {
      const child = start(this.#hook, { stdio: ["pipe", "pipe", "ignore"], timeout: REPLY_TIMEOUT });
      let output = "";
      child.stdout?.setEncoding("utf8").on("data", (text) => {
        output += text;
      });
      child.on("error", () => resolve("{}")).on("close", () => resolve(output));
      child.stdin?.end(JSON.stringify({ hook_event_name: name, ...this.#fields, ...fields }));
    })
      .then(JSON.parse)
      .then((reply) => {
        this.#every = reply.every ?? this.#every;
        this.#recall = reply.recall ?? this.#recall;
        return reply.context ?? "";
      })
      .catch(() => "");
  }

  /** The same text until the conversation is compacted, so that prompt caches survive. */
  wakeUp() {
    this.#wakeUp ??= this.#ask("SessionStart");
    return this.#wakeUp;
  }

  compacted() {
    this.#wakeUp = undefined;
  }

  /** @param {string} prompt @returns {Promise<string>} Memories that bear on the prompt, if recall is on. */
  async recall(prompt) {
    await this.wakeUp();
    return this.#recall ? this.#ask("UserPromptSubmit", { prompt }) : "";
  }

  /**
   * Starts the capture hook and holds its input open. The input closes at idle or when the host dies, whatever
   * the signal; the hosts' own exit handlers do not always run.
   */
  busy() {
    if (this.#pending) return;
    this.#pending = start([...this.#hook, "--wait"], { stdio: ["pipe", "ignore", "ignore"], detached: true });
    this.#pending.stdin?.write(JSON.stringify({ hook_event_name: "Stop", ...this.#fields }));
    this.#pending.stdin?.unref?.();
    this.#pending.unref();
  }

  idle() {
    this.#pending?.stdin?.end();
    this.#pending = undefined;
    this.#messages.clear();
  }

  /** Captures now, in the middle of a turn. */
  capture() {
    this.busy();
    this.idle();
    this.busy();
  }

  /** @param {string} id */
  message(id) {
    if (this.#pending && this.#messages.add(id).size >= this.#every) this.capture();
  }
}
