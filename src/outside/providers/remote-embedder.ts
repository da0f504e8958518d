import * as z from "zod";
import { say } from "../../base/locale/say.ts";
import type { ProviderSettings } from "../../store/settings/sections/providers.ts";
import { normalise, type Prefixes, prefixesOf } from "./embedding.ts";
import { type Endpoint, Failure, type PostOptions, post } from "./endpoint.ts";
import { type Embedder, Refusal } from "./types.ts";

const Reply = z.object({
  data: z.array(z.object({ index: z.int().optional(), embedding: z.custom<unknown[]>(Array.isArray) })),
});
const SHORTEST_PIECE = 32;
const ABOUT_THE_KEY = [401, 429];
const PLAIN_TEXT = "This is a test.";

/** Services that are otherwise like OpenAI's refuse some of its fields. Gateways put the maker before a model's name. */
function fieldsFor(model: string, kind: keyof Prefixes, dimensions: number | undefined): object {
  if (model.startsWith("voyage-"))
    return { input_type: kind === "query" ? "query" : "document", output_dimension: dimensions };
  return {
    encoding_format: "float",
    [model.startsWith("codestral-embed") ? "output_dimension" : "dimensions"]: dimensions,
  };
}

export function remoteEmbedder(model: string, endpoint: Endpoint, settings: ProviderSettings["embeddings"]): Embedder {
  const prefixes = prefixesOf(model, settings);
  const { dimensions } = settings;
  const hurry = { retries: 0, timeoutSeconds: settings.query_timeout_seconds };
  let batchSize = settings.batch_size;

  async function request(kind: keyof Prefixes, texts: string[], options: PostOptions): Promise<Float32Array[]> {
    const input = texts.map((text) => (prefixes[kind] + text).toWellFormed() || " ");
    const { data } = await post(endpoint, { model, input, ...fieldsFor(model, kind, dimensions) }, Reply, options);
    const byIndex = new Map(data.map(({ index, embedding }, position) => [index ?? position, embedding]));
    return texts.map((_, index) => {
      const values = data.length === texts.length ? byIndex.get(index) : undefined;
      if (!values)
        throw new Refusal(say`The embeddings endpoint gave ${data.length} vectors for ${texts.length} texts.`);
      const vector = normalise(Float32Array.from(values, (value) => (typeof value === "number" ? value : Number.NaN)));
      if (!vector) throw new Refusal(say("The embeddings endpoint gave a vector that is empty or not all numbers."));
      return vector;
    });
  }

  /** A text beyond the model's window gets the mean of its halves. */
  async function one(kind: keyof Prefixes, text: string, options: PostOptions): Promise<Float32Array> {
    try {
      return (await request(kind, [text], options))[0]!;
    } catch (error) {
      if (!(error instanceof Refusal && error.tooLong && text.length > SHORTEST_PIECE)) throw error;
      const middle = text.length >> 1;
      const first = await one(kind, text.slice(0, middle), options);
      const second = await one(kind, text.slice(middle), options);
      return normalise(first.map((value, i) => value + second[i]!)) ?? first;
    }
  }

  /**
   * Whether the texts are at fault, or the endpoint: a plain sentence tells. What this throws is shown to every agent, so
   * it is that sentence's failure and never one that may quote a private text.
   */
  async function asRefusal(error: unknown, options: PostOptions): Promise<Refusal> {
    if (error instanceof Refusal) return error;
    if (!(error instanceof Failure && error.status) || ABOUT_THE_KEY.includes(error.status)) throw error;
    await request("passage", [PLAIN_TEXT], { ...options, retries: 0 });
    // One try proves nothing against a text.
    if (error.status < 500 || options.retries === 0)
      throw new Failure(endpoint, `answered ${error.status}`, error.status);
    return new Refusal(error.message);
  }

  async function batch(texts: string[], options: PostOptions): Promise<(Float32Array | Refusal)[]> {
    try {
      if (texts.length === 1) return [await one("passage", texts[0]!, options)];
      return await request("passage", texts, options);
    } catch (thrown) {
      const error = await asRefusal(thrown, options);
      if (texts.length === 1) return [error];
      const half = Math.ceil(texts.length / 2);
      const answers = [...(await batch(texts.slice(0, half), options)), ...(await batch(texts.slice(half), options))];
      // If every text passed in the end, it was their number that the provider minded.
      if (thrown === error && !error.tooLong && answers.every((answer) => answer instanceof Float32Array))
        batchSize = Math.min(batchSize, half);
      return answers;
    }
  }

  return {
    id: ["endpoint", model, dimensions, prefixes.passage].filter(Boolean).join(" "),
    model,
    local: false,
    prepare: async () => {},
    query: (text) => one("query", text, hurry),
    async passages(texts, { signal, hurried } = {}) {
      const options = { signal, ...(hurried && hurry) };
      const answers: (Float32Array | Refusal)[] = [];
      while (answers.length < texts.length) {
        answers.push(...(await batch(texts.slice(answers.length, answers.length + batchSize), options)));
      }
      return answers;
    },
  };
}
