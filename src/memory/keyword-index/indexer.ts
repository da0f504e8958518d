import { once } from "node:events";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import { packagePath } from "../../base/package.ts";
import { defineSharedService } from "../../store/runtime/context.ts";
import { STEPS } from "./analyse.ts";
import { buffersOf } from "./bytes.ts";
import type { PlacedSegment } from "./merge.ts";

/** Below this many characters or postings, starting a thread costs more than it saves. */
const WORTH_A_THREAD = 200_000;
/** The same for a thread that waits, and has its code compiled already. */
const WORTH_A_TRIP = 20_000;
const IDLE_MS = 3_000;
/** One core reads the files and writes the store. It cannot keep more threads than this busy. */
export const THREADS = Math.min(8, Math.max(1, availableParallelism() - 1));

type Steps = typeof STEPS;

/** Runs large steps on the other cores, so that an import overlaps its own writes and never stalls a search. */
class Indexer {
  readonly #workers = new Set<Worker>();
  /** With the timer that ends each. */
  readonly #idle = new Map<Worker, NodeJS.Timeout>();
  readonly #queue = pLimit(THREADS);

  #take(): Worker {
    const [idle] = this.#idle.keys();
    const worker =
      idle ??
      new Worker(packagePath("dist", "api", "index-worker.mjs"), {
        execArgv: [],
        resourceLimits: { maxYoungGenerationSizeMb: 16 },
      });
    this.#wake(worker);
    this.#workers.add(worker);
    return worker;
  }

  #wake(worker: Worker): void {
    clearTimeout(this.#idle.get(worker));
    this.#idle.delete(worker);
  }

  async #end(worker: Worker): Promise<void> {
    this.#wake(worker);
    this.#workers.delete(worker);
    await worker.terminate();
  }

  /** The blocks given to a merge are used up. */
  async run<Name extends keyof Steps>(
    step: Name,
    input: Parameters<Steps[Name]>[0],
    size: number,
  ): Promise<ReturnType<Steps[Name]>> {
    if (size < (this.#idle.size > 0 ? WORTH_A_TRIP : WORTH_A_THREAD))
      return STEPS[step](input as never) as ReturnType<Steps[Name]>;
    return this.#queue(async () => {
      const worker = this.#take();
      const used = "parts" in input ? input.parts : step === "merge" ? (input as PlacedSegment[]) : [];
      worker.postMessage({ step, input }, buffersOf(used));
      const [output] = await once(worker, "message").catch((error) =>
        this.#end(worker).then(() => Promise.reject(error)),
      );
      // Ending the thread frees a merge's input at once, where the collector would let several pile up.
      if (step === "merge") await this.#end(worker);
      else
        this.#idle.set(
          worker,
          setTimeout(() => this.#end(worker), IDLE_MS),
        );
      return output;
    });
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#workers].map((worker) => this.#end(worker)));
  }
}

export const indexerOf = defineSharedService(
  () => new Indexer(),
  (indexer) => indexer.stop(),
);
