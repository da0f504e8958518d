import { once } from "node:events";
import { chmodSync, existsSync, rmSync } from "node:fs";
import type { IncomingMessage, Server } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { type CallOptions, type Embedder, type OnDownload, Refusal } from "../types.ts";

/** The shortest limit among the systems, beyond which the path would be cut silently. */
const LONGEST_SOCKET_PATH = 103;
/** Long enough for the server to load the model first. */
const PATIENCE_MS = 10_000;
const REST_MS = 60_000;

type Question = { id: string } & ({ query: string } | { passages: string[] });
type Answers = (Float32Array | Refusal)[];

/**
 * A local model that one process lends to the others on its data folder, so that ten agents do not hold ten copies. They
 * meet at a socket in that folder, which only its owner can open. Without a lender, each uses its own copy.
 */
export class SharedEmbedder implements Embedder {
  readonly id: string;
  readonly model: string;
  readonly local = true;
  readonly #own: Embedder;
  readonly #socket: string;
  #server: Server | undefined;
  #restUntil = 0;

  constructor(own: Embedder, home: string) {
    this.id = own.id;
    this.model = own.model;
    this.#own = own;
    this.#socket = join(home, "model.sock");
  }

  prepare(onDownload?: OnDownload): Promise<void> {
    return this.#own.prepare(onDownload);
  }

  async query(query: string): Promise<Float32Array> {
    const [vector] = (await this.#borrow({ id: this.id, query })) ?? [];
    return vector instanceof Float32Array ? vector : this.#own.query(query);
  }

  /** An import is not hurried. It ends with its process, and would slow the lender's searches meanwhile. */
  async passages(passages: string[], options: CallOptions = {}): Promise<Answers> {
    const borrowed = options.hurried ? await this.#borrow({ id: this.id, passages }) : undefined;
    return borrowed ?? this.#own.passages(passages, options);
  }

  async #borrow(question: Question): Promise<Answers | undefined> {
    if (this.#server || performance.now() < this.#restUntil || !existsSync(this.#socket)) return undefined;
    const { request } = await import("node:http");
    const signal = AbortSignal.timeout(PATIENCE_MS);
    try {
      const asking = request({ socketPath: this.#socket, method: "POST", agent: false, signal });
      const [reply] = await once(asking.on("error", () => undefined).end(JSON.stringify(question)), "response");
      const answers = (await json(reply)) as (number[] | string)[] | null;
      return answers?.map((answer) => (typeof answer === "string" ? new Refusal(answer) : Float32Array.from(answer)));
    } catch {
      // A dead lender refuses at once, and may be back soon. A stuck one would hold up every search.
      if (signal.aborted) this.#restUntil = performance.now() + REST_MS;
      return undefined;
    }
  }

  /** Null sends the asker to its own copy, which reports any fault to the one whom it concerns. */
  async #answer(request: IncomingMessage): Promise<(number[] | string)[] | null> {
    const question = (await json(request)) as Question;
    if (question.id !== this.id) return null;
    const answers =
      "query" in question
        ? [await this.#own.query(question.query)]
        : await this.#own.passages(question.passages, { hurried: true });
    return answers.map((answer) => (answer instanceof Refusal ? answer.message : [...answer]));
  }

  /** Worth repeating, as a server that stops takes the socket away. Throws where there can be none, as on Windows. */
  async lend(): Promise<void> {
    if (this.#server?.listening && existsSync(this.#socket)) return;
    this.close();
    if (Buffer.byteLength(this.#socket) > LONGEST_SOCKET_PATH) throw new Error(`${this.#socket} is too long a path`);
    const { createServer } = await import("node:http");
    this.#server = createServer(async (request, response) => {
      response.end(JSON.stringify(await this.#answer(request).catch(() => null)));
    });
    rmSync(this.#socket, { force: true });
    await once(this.#server.listen(this.#socket), "listening");
    chmodSync(this.#socket, 0o600);
  }

  close(): void {
    this.#server?.close().closeAllConnections();
  }
}
