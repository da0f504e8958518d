import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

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

/** @typedef {{ context?: string, notice?: string, every?: number }} Answer */

/**
 * One `haima hook` that stays for as long as the host does, and is started again if it dies. Its input closes when the
 * host ends, whatever the signal, and it then captures the turns that were under way.
 */
export class Helper {
  #command;
  #timeoutMs;
  #child;
  #waiting = new Map();
  #lastId = 0;

  /** @param {string[]} hook The command line of `haima hook`. @param {number} timeout In seconds. */
  constructor(hook, timeout) {
    this.#command = [...hook, "--stay"];
    this.#timeoutMs = timeout * 1000;
  }

  #start() {
    const child = start(this.#command, { stdio: ["pipe", "pipe", "ignore"], detached: true });
    const lost = () => {
      if (this.#child !== child) return;
      this.#child = undefined;
      for (const settle of this.#waiting.values()) settle({});
    };
    createInterface({ input: child.on("error", lost).on("close", lost).stdout }).on("line", (line) => {
      try {
        const answer = JSON.parse(line);
        this.#waiting.get(answer.id)?.(answer);
      } catch {}
    });
    for (const handle of [child, child.stdin, child.stdout]) handle.unref?.();
    return child;
  }

  /** Sends an event that needs no answer. It never throws. @param {object} event */
  tell(event) {
    try {
      this.#child ??= this.#start();
      this.#child.stdin.write(`${JSON.stringify({ ...event, time: Date.now() })}\n`);
    } catch {}
  }

  /** The answer is empty when haima is slow, absent or broken. @param {object} event @returns {Promise<Answer>} */
  ask(event) {
    const id = ++this.#lastId;
    return new Promise((resolve) => {
      const settle = (answer) => {
        clearTimeout(timer);
        this.#waiting.delete(id);
        resolve(answer);
      };
      const timer = setTimeout(settle, this.#timeoutMs, {});
      this.#waiting.set(id, settle);
      this.tell({ ...event, id });
    });
  }

  close() {
    this.#child?.stdin.end();
    this.#child = undefined;
  }
}
