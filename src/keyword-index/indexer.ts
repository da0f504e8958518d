import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import { defineService } from "../runtime/context.ts";
import { STEPS } from "./analyse.ts";
import type { PlacedSegment } from "./build.ts";
import { buffersOf } from "./bytes.ts";

/** Below this many characters or postings, starting a thread costs more than it saves. */
const WORTH_A_THREAD = 200_000;
const IDLE_MS = 3_000;

type Steps = typeof STEPS;

/** Runs large steps on a second core, so that an import overlaps its own writes and never stalls a search. */
class Indexer {
  #worker: Worker | undefined;
  #idle: NodeJS.Timeout | undefined;
  readonly #queue = pLimit(1);

  /** The blocks given to a merge are used up. */
  async run<Name extends keyof Steps>(
    step: Name,
    input: Parameters<Steps[Name]>[0],
    size: number,
  ): Promise<ReturnType<Steps[Name]>> {
    if (size < WORTH_A_THREAD) return STEPS[step](input as never) as ReturnType<Steps[Name]>;
    return this.#queue(async () => {
      clearTimeout(this.#idle);
      this.#worker ??= new Worker(createRequire(import.meta.url).resolve("#index-worker"), {
        execArgv: [],
        resourceLimits: { maxYoungGenerationSizeMb: 16 },
      });
      this.#worker.postMessage({ step, input }, step === "merge" ? buffersOf(input as PlacedSegment[]) : []);
      const [output] = await once(this.#worker, "message").catch((error) =>
        this.stop().then(() => Promise.reject(error)),
      );
      // Ending the thread frees a merge's input at once, where the collector would let several pile up.
      if (step === "merge") await this.stop();
      else this.#idle = setTimeout(() => this.stop(), IDLE_MS);
      return output;
    });
  }

  async stop(): Promise<void> {
    clearTimeout(this.#idle);
    const worker = this.#worker;
    this.#worker = undefined;
    await worker?.terminate();
  }
}

export const indexerOf = defineService(
  () => new Indexer(),
  (indexer) => indexer.stop(),
);
