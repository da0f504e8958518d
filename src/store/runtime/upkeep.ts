import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { type ErrorBody, HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { packagePath } from "../../base/package.ts";
import type { Progress, ProgressListener } from "../../base/progress.ts";
import type { Config } from "../settings/settings.ts";
import type { Caller } from "./caller.ts";
import { defineService } from "./context.ts";

/** Jobs tend to follow one another, and each start costs a few tenths of a second. */
const LINGER_MS = 3_000;

export type Errand = { job: string } | { operation: string; caller: Caller; input: unknown; requestId?: string };
export type Order = { id: number; config: Config; errand: Errand } | "stop jobs";
export type Report = { id: number; progress?: Progress; result?: unknown; error?: ErrorBody };

interface Waiting {
  /** A caller waits for it, so the program may not end first. */
  isAwaited: boolean;
  onReport(report: Omit<Report, "id">): void;
}

/**
 * The process in which upkeep runs beside a server's requests. It lives only while there is work. A thread would not
 * give its memory back, could not have a lower priority, and could not load a model that this one has loaded.
 */
class Upkeep {
  /** This process serves callers for long, and so hands its upkeep over. */
  isOn = false;
  readonly #config: Config;
  readonly #waiting = new Map<number, Waiting>();
  #child: Promise<ChildProcess> | undefined;
  #linger: NodeJS.Timeout | undefined;
  #ended: Promise<unknown> | undefined;
  #lastId = 0;

  constructor(config: Config) {
    this.#config = config;
  }

  async #start(): Promise<ChildProcess> {
    const { fork } = await import("node:child_process");
    const starting = this.#child;
    await this.#ended;
    const options = { execArgv: [], windowsHide: true, env: { ...process.env, HAIMA_HOME: this.#config.home } };
    const child = fork(packagePath("dist", "cli.js"), ["--upkeep"], { ...options, stdio: ["ignore", 2, 2, "ipc"] });
    const fail = (reason: unknown): void => {
      if (this.#child === starting) this.#child = undefined;
      const error = new HaimaError(
        "INTERNAL",
        say`The process for upkeep ended early: ${reason}.`,
        "Try again.",
      ).toJSON();
      for (const { onReport } of this.#waiting.values()) onReport({ error });
    };
    return child
      .on("message", ({ id, ...report }: Report) => this.#waiting.get(id)?.onReport(report))
      .on("error", fail)
      .on("exit", (code, signal) => fail(signal ?? `exit code ${code}`));
  }

  #holdOpen(child: ChildProcess, isHeld = [...this.#waiting.values()].some(({ isAwaited }) => isAwaited)): void {
    for (const handle of [child, child.channel]) handle?.[isHeld ? "ref" : "unref"]();
  }

  async run(errand: Errand, onProgress?: ProgressListener): Promise<unknown> {
    this.#child ??= this.#start();
    const child = await this.#child;
    clearTimeout(this.#linger);
    const id = ++this.#lastId;
    const { result, error } = await new Promise<Omit<Report, "id">>((resolve) => {
      const onReport: Waiting["onReport"] = (report) =>
        report.progress ? onProgress?.(report.progress) : resolve(report);
      this.#waiting.set(id, { isAwaited: "operation" in errand, onReport });
      this.#holdOpen(child);
      child.send({ id, config: this.#config, errand } satisfies Order);
    });
    this.#waiting.delete(id);
    this.#holdOpen(child);
    if (this.#waiting.size === 0) this.#linger = setTimeout(() => this.close(), LINGER_MS).unref();
    if (error) throw new HaimaError(error.code, error.message, error.next);
    return result;
  }

  /** The jobs under way end at their next step. */
  async stopJobs(): Promise<void> {
    const child = await this.#child;
    if (!child?.connected) return;
    // Otherwise the first to end would let go of the process, and the program would exit in the middle of closing.
    for (const waiting of this.#waiting.values()) waiting.isAwaited = true;
    this.#holdOpen(child);
    child.send("stop jobs" satisfies Order);
  }

  close(): Promise<unknown> | undefined {
    clearTimeout(this.#linger);
    const ending = this.#child?.then((child) => {
      if (!child.connected) return undefined;
      this.#holdOpen(child, true);
      child.disconnect();
      return once(child, "exit");
    });
    this.#child = undefined;
    this.#ended = ending?.catch(() => undefined) ?? this.#ended;
    return this.#ended;
  }
}

export const upkeepOf = defineService(
  ({ config }) => new Upkeep(config),
  (upkeep) => upkeep.close(),
);
