import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { asHaimaError, HaimaError } from "../../../base/errors.ts";
import { say } from "../../../base/locale/say.ts";
import { within } from "../../../base/within.ts";
import type { ProviderSettings } from "../../../store/settings/sections/providers.ts";
import { normalise, type Prefixes, poolingByName, prefixesOf } from "../embedding.ts";
import { type Embedder, type OnDownload, Refusal, type Reranker } from "../types.ts";
import type { Encoder } from "./encoder.ts";
import type { Hub, ModelFiles } from "./files.ts";

/** Asked before a model is downloaded, which would otherwise be for nothing. */
async function requireRuntime(): Promise<void> {
  try {
    createRequire(import.meta.url).resolve("onnxruntime-node");
  } catch {
    throw new HaimaError(
      "PROVIDER_MISSING",
      "Local models need the optional package onnxruntime-node, which is not installed.",
      "Install haima again without --omit=optional, or name an endpoint with `haima embeddings enable MODEL --url URL`.",
    );
  }
}

/** A model that is loaded on first use and let go when idle. */
export class LocalModel {
  readonly name: string;
  readonly #hub: Hub;
  readonly #settings: ProviderSettings["models"];
  readonly #patienceMs: number;
  #files: Promise<ModelFiles> | undefined;
  #encoder: Promise<Encoder> | undefined;
  #users = 0;
  #idle: NodeJS.Timeout | undefined;

  constructor(name: string, hub: Hub, settings: ProviderSettings["models"], patienceSeconds: number) {
    this.name = name;
    this.#hub = hub;
    this.#settings = settings;
    this.#patienceMs = patienceSeconds * 1000;
  }

  get loaded(): boolean {
    return this.#encoder !== undefined;
  }

  files(onDownload?: OnDownload): Promise<ModelFiles> {
    this.#files ??= requireRuntime()
      .then(() => import("./files.ts"))
      .then(({ modelFiles }) => modelFiles(this.name, this.#hub, onDownload))
      .catch((error: unknown) => {
        this.#files = undefined;
        throw asHaimaError(error);
      });
    return this.#files;
  }

  /** For a search. A download goes on behind it, and a later process resumes it. */
  async requireSoon(): Promise<void> {
    if (await within(this.#patienceMs, this.files())) return;
    const next = say("`haima reindex` finishes that, and shows its progress.");
    throw new HaimaError("PROVIDER_FAILED", say`${this.name} is not downloaded yet.`, next);
  }

  async use<Result>(work: (encoder: Encoder) => Promise<Result>): Promise<Result> {
    this.#hub.signal.throwIfAborted();
    this.#users++;
    clearTimeout(this.#idle);
    try {
      this.#encoder ??= this.#load();
      return await work(await this.#encoder);
    } finally {
      if (--this.#users === 0) this.#idle = setTimeout(() => this.unload(), this.#settings.idle_seconds * 1000).unref();
    }
  }

  async unload(): Promise<void> {
    if (this.#users > 0) return;
    clearTimeout(this.#idle);
    const encoder = this.#encoder;
    this.#encoder = undefined;
    await (await encoder)?.release();
  }

  async #load(): Promise<Encoder> {
    try {
      const files = await this.files();
      const { loadEncoder } = await import("./encoder.ts");
      return await loadEncoder(files, this.#settings.threads ?? Math.min(4, Math.ceil(availableParallelism() / 2)));
    } catch (error) {
      this.#encoder = undefined;
      throw asHaimaError(error);
    }
  }
}

function requireKind(encoder: Encoder, model: LocalModel, crossEncoder: boolean): void {
  if (encoder.isCrossEncoder === crossEncoder) return;
  const [cause, key] = crossEncoder
    ? [say`${model.name} is an embedding model.`, "embeddings"]
    : [say`${model.name} is a cross-encoder.`, "rerank"];
  throw new HaimaError("INVALID_CONFIG", cause, say`Name it in ${key}.model instead.`);
}

export function localEmbedder(model: LocalModel, settings: ProviderSettings["embeddings"]): Embedder {
  const embed = (kind: keyof Prefixes, text: string): Promise<Float32Array | Refusal> =>
    model.use(async (encoder) => {
      requireKind(encoder, model, false);
      const prefix = prefixesOf(model.name, settings, encoder.prefixes)[kind];
      return (
        normalise(await encoder.run(prefix + text)) ??
        new Refusal(say`${model.name} gave a vector that is not all numbers.`)
      );
    });
  return {
    // Vectors that were pooled another way cannot be compared with these.
    id: ["local", model.name, prefixesOf(model.name, settings).passage, poolingByName(model.name)]
      .filter(Boolean)
      .join(" "),
    model: model.name,
    local: true,
    prepare: async (onDownload) => void (await model.files(onDownload)),
    async query(text) {
      await model.requireSoon();
      const vector = await embed("query", text);
      if (vector instanceof Refusal) throw vector;
      return vector;
    },
    async passages(texts, { signal, hurried } = {}) {
      if (hurried) await model.requireSoon();
      const answers: (Float32Array | Refusal)[] = [];
      for (const text of texts) {
        signal?.throwIfAborted();
        answers.push(await embed("passage", text));
      }
      return answers;
    },
  };
}

export function localReranker(model: LocalModel): Reranker {
  return {
    model: model.name,
    prepare: async (onDownload) => void (await model.files(onDownload)),
    async score(query, texts) {
      await model.requireSoon();
      return model.use(async (encoder) => {
        requireKind(encoder, model, true);
        const scores: number[] = [];
        // With two labels, the last one is "relevant".
        for (const text of texts) scores.push((await encoder.run(query, text)).at(-1)!);
        return scores;
      });
    },
  };
}
