import { LRUCache } from "lru-cache";
import { HaimaError } from "../../base/errors.ts";
import { derivedId } from "../../base/ids.ts";
import { requireShallow } from "../../base/input.ts";
import { say } from "../../base/locale/say.ts";
import type { Caller } from "../../store/runtime/caller.ts";
import type { RequestOptions, Runtime } from "../../store/runtime/context.ts";
import { batchIdOf } from "../../store/runtime/context.ts";
import { invoke } from "../app/invoke.ts";
import { operationNamed } from "../app/lookup.ts";
import { fingerprintOf, IN_PARTS } from "../app/retries.ts";
import type { Call } from "../client/connection.ts";
import { callerFor } from "./callers.ts";
import type { Log } from "./log.ts";
import type { Metrics } from "./metrics.ts";

const MOST_REPLIES = 2_000;
const REPLY_KEPT_MS = 60_000;
const MOST_INPUTS = 20_000;

/** Runs operations for every route: it times them, joins a retry to its first attempt, and knows what is under way. */
export class Dispatcher {
  readonly underWay = new Set<Promise<unknown>>();
  readonly #replies = new LRUCache<string, Promise<unknown>>({ max: MOST_REPLIES, ttl: REPLY_KEPT_MS });
  readonly #inputs = new LRUCache<string, string>({ max: MOST_INPUTS });
  readonly #runtime: Runtime;
  readonly #metrics: Metrics;
  readonly #log: Log;

  constructor(runtime: Runtime, metrics: Metrics, log: Log) {
    this.#runtime = runtime;
    this.#metrics = metrics;
    this.#log = log;
  }

  callAs(asker: Caller): Call {
    const call = async (
      name: string,
      input: unknown,
      { connection = asker.connection, ...options }: Parameters<Call>[2] = {},
    ): Promise<unknown> => {
      const caller = { ...asker, connection };
      // A retry that reaches another server is run again there, and its derived ids make that add nothing.
      if ((await operationNamed(name)).access === "read" || !options.requestId)
        return this.#run(caller, name, input, options);
      requireShallow(input);
      const key = derivedId(
        "",
        caller.connection,
        caller.access,
        batchIdOf(caller, options.requestId),
        name,
        JSON.stringify(input),
      );
      const reply = this.#replies.get(key) ?? this.#runKeyed(caller, name, input, options);
      this.#replies.set(key, reply);
      reply.catch(() => this.#replies.delete(key));
      return reply;
    };
    return call as Call;
  }

  /** A key that is seen again with another input is a fault of the client's, and is told while it is remembered. */
  async #runKeyed(caller: Caller, name: string, input: unknown, options: RequestOptions): Promise<unknown> {
    if (IN_PARTS.includes(name)) return this.#run(caller, name, input, options);
    const key = derivedId("", batchIdOf(caller, options.requestId!), name);
    const [first, given] = [this.#inputs.get(key), fingerprintOf(input)];
    if (first && first !== given) {
      throw new HaimaError(
        "CONFLICT",
        say`This Idempotency-Key was already used for ${name} with another input.`,
        "Send a new key with each new write.",
      );
    }
    this.#inputs.set(key, given);
    try {
      return await this.#run(caller, name, input, options);
    } catch (error) {
      if (!first) this.#inputs.delete(key);
      throw error;
    }
  }

  async #run(caller: Caller, name: string, input: unknown, options: RequestOptions): Promise<unknown> {
    const stopTimer = this.#metrics.durations.startTimer({ operation: name });
    const running = invoke(this.#runtime, callerFor(name, caller), name, input, options);
    let outcome = "ok";
    this.#metrics.underWay.set(this.underWay.add(running).size);
    try {
      return await running;
    } catch (thrown) {
      const { code, cause } = thrown as HaimaError;
      outcome = code;
      if (code === "INTERNAL") this.#log("error", "fault", { operation: name, stack: (cause as Error)?.stack });
      throw thrown;
    } finally {
      this.underWay.delete(running);
      this.#metrics.underWay.set(this.underWay.size);
      this.#metrics.operations.inc({ operation: name, outcome });
      stopTimer();
    }
  }
}
