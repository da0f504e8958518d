import { Helper } from "./helper.js";

const REMEMBERED = 200;

/** @typedef {{ hook?: string[], timeout?: number }} Options As `haima setup` writes them. */

/** Turns a host's events into those of `haima hook`. Nothing here throws into the host. */
export class Conversations {
  #helper;
  #notify;
  #open = new Map();

  /** @param {string} host @param {Options} [options] @param {(line: string) => unknown} [notify] Shows the user a line. */
  constructor(host, options, notify) {
    this.#helper = new Helper(options?.hook ?? ["haima", "hook", "--host", host], options?.timeout ?? 1);
    this.#notify = async (line) => notify?.(line);
  }

  /** @param {string} id @param {string} [directory] */
  get(id, directory) {
    if (!this.#open.has(id))
      this.#open.set(id, new Conversation(this.#helper, this.#notify, { session_id: id, cwd: directory }));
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
    this.#helper.close();
  }
}

class Conversation {
  #helper;
  #notify;
  #fields;
  #wakeUp;
  #source = "startup";
  #isBusy = false;
  #messages = new Set();
  #every = Number.POSITIVE_INFINITY;

  /** @param {Helper} helper @param {(line: string) => Promise<unknown>} notify @param {object} fields */
  constructor(helper, notify, fields) {
    this.#helper = helper;
    this.#notify = notify;
    this.#fields = fields;
  }

  /** @param {string} name @param {object} [fields] @returns {Promise<string>} */
  async #ask(name, fields) {
    const {
      context = "",
      notice,
      every,
    } = await this.#helper.ask({ hook_event_name: name, ...this.#fields, ...fields });
    this.#every = every ?? this.#every;
    if (notice) this.#notify(notice).catch(() => {});
    return context;
  }

  /** @param {string} name */
  #tell(name) {
    this.#helper.tell({ hook_event_name: name, ...this.#fields });
  }

  /** The same text until the conversation is compacted, so that prompt caches survive. */
  wakeUp() {
    this.#wakeUp ??= this.#ask("SessionStart", { source: this.#source });
    return this.#wakeUp;
  }

  compacted() {
    this.#wakeUp = undefined;
    this.#source = "compact";
  }

  /** @param {string} prompt @returns {Promise<string>} What bears on the prompt, beyond what wake-up says. */
  recall(prompt) {
    // Events are answered in order, so the two share one wait.
    this.wakeUp();
    return this.#ask("UserPromptSubmit", { prompt });
  }

  /**
   * @param {{ command?: unknown, output?: string, exit?: unknown, failed?: boolean }} run A shell command that has ended.
   * @returns {Promise<string>} If it failed, what got past that failure before.
   */
  async ran({ command, output, exit, failed }) {
    if (typeof command !== "string") return "";
    const fields = { tool_input: { command }, tool_response: output, exit_code: exit };
    return this.#ask(failed ? "PostToolUseFailure" : "PostToolUse", fields);
  }

  /** From now on the turn is captured even if the host dies, whose own exit handlers do not always run. */
  busy() {
    if (!this.#isBusy) this.#tell("TurnStart");
    this.#isBusy = true;
  }

  idle() {
    if (this.#isBusy) this.#tell("Stop");
    this.#isBusy = false;
    this.#messages.clear();
  }

  /** Captures now, in the middle of a turn. */
  capture() {
    this.#tell("PreCompact");
    this.#messages.clear();
  }

  /** @param {string} id */
  message(id) {
    if (this.#isBusy && this.#messages.add(id).size >= this.#every) this.capture();
  }
}

/** @param {unknown} content A string, or blocks of which some have text. */
export function textIn(content) {
  return Array.isArray(content) ? content.map((block) => block?.text ?? "").join("\n") : String(content ?? "");
}
