import * as z from "zod";

const text = z.string().trim().min(1);
const url = z.url({ protocol: /^https?$/ });

function seconds(value: number): z.ZodDefault<z.ZodCoercedNumber> {
  return z.coerce.number().positive().max(3600).default(value).describe("Seconds to wait for one reply");
}

function variables(section: string, key: string): string[] {
  return [`HAIMA_${section}_${key}`, `MEM_${section}_${key}`];
}

function endpoint(section: string, what: string): Record<"url" | "api_key", z.ZodOptional<z.ZodType<string>>> {
  return {
    url: url
      .optional()
      .describe(`${what}: its base or its full route`)
      .meta({ env: variables(section, "URL") }),
    api_key: text
      .optional()
      .describe("The endpoint's key")
      .meta({ env: variables(section, "API_KEY"), secret: true }),
  };
}

const embeddings = z.object({
  model: text
    .optional()
    .describe("A Hugging Face name or a folder; with `url`, the endpoint's model. Unset: keyword search only")
    .meta({ env: variables("EMBEDDINGS", "MODEL") }),
  ...endpoint("EMBEDDINGS", "An OpenAI-compatible embeddings endpoint"),
  dimensions: z.coerce.number().int().positive().optional().describe("Asks an endpoint for vectors of this length"),
  query_prefix: z.string().optional().describe("Put before each query. Known models get theirs unasked"),
  passage_prefix: z.string().optional().describe("Put before each passage"),
  batch_size: z.coerce.number().int().min(1).max(2048).default(32).describe("Texts in one request; halved if refused"),
  index_from: z.coerce
    .number()
    .int()
    .min(1)
    .default(8_000)
    .describe("From this many vectors, search uses an HNSW index"),
  timeout_seconds: seconds(60),
  query_timeout_seconds: seconds(5).describe(
    "Seconds that a search waits for an endpoint or a download before it uses keywords alone",
  ),
});

const rerank = z.object({
  model: text
    .optional()
    .describe("A cross-encoder's Hugging Face name or folder; with `url`, the endpoint's model; `llm` for the LLM")
    .meta({ env: variables("RERANK", "MODEL") }),
  ...endpoint("RERANK", "A Cohere-compatible rerank endpoint"),
  candidates: z.coerce.number().int().min(2).max(200).default(20).describe("How many of the best results it reads"),
  weight: z.coerce.number().min(0).max(1).default(0.5).describe("Its share of the final order"),
  timeout_seconds: seconds(20),
});

const llm = z.object({
  provider: z
    .enum(["openai", "anthropic"])
    .default("openai")
    .describe("The API that the endpoint speaks")
    .meta({ env: ["HAIMA_LLM_PROVIDER"] }),
  model: text
    .optional()
    .describe("The endpoint's model")
    .meta({ env: variables("LLM", "MODEL") }),
  ...endpoint("LLM", "A chat endpoint"),
  command: z
    .union([text, z.array(z.string()).min(1)])
    .optional()
    .describe("In place of an endpoint: a program, with arguments, that reads a prompt on stdin and prints the reply")
    .meta({ env: ["HAIMA_LLM_COMMAND"] }),
  reply_tokens: z.coerce
    .number()
    .int()
    .min(16)
    .default(8_000)
    .describe("The most tokens of a reply to sleep, with the model's thinking"),
  expand_queries: z.boolean().default(false).describe("Every search also looks for an answer that the LLM imagines"),
  timeout_seconds: seconds(180),
});

const models = z.object({
  directory: text
    .optional()
    .describe("Where downloaded models are kept. Unset: models/ in the data folder")
    .meta({ env: ["HAIMA_MODELS_DIRECTORY"] }),
  hub_url: url
    .default("https://huggingface.co")
    .describe("Where models are downloaded from")
    .meta({ env: ["HF_ENDPOINT"] }),
  threads: z.coerce
    .number()
    .int()
    .positive()
    .optional()
    .describe("Threads for a local model. Unset: half the cores, at most 4")
    .meta({ env: ["HAIMA_MODELS_THREADS"] }),
  idle_seconds: z.coerce
    .number()
    .positive()
    .max(86_400)
    .default(120)
    .describe("A local model is unloaded when unused for this long"),
});

const proxy = z.object({
  https: text
    .optional()
    .describe("The proxy for https:// models and downloads")
    .meta({ env: ["HTTPS_PROXY", "https_proxy"], secret: true }),
  http: text
    .optional()
    .describe("The proxy for http:// ones")
    .meta({ env: ["HTTP_PROXY", "http_proxy"], secret: true }),
  bypass: text
    .optional()
    .describe("Hosts to reach directly, separated by commas. Loopback always is")
    .meta({ env: ["NO_PROXY", "no_proxy"] }),
});

/** Top-level sections of the configuration that describe models. */
export const providerSettings = {
  embeddings: embeddings.prefault({}).describe("Search by meaning"),
  rerank: rerank.prefault({}).describe("A model that reorders results"),
  llm: llm.prefault({}).describe("The language model"),
  models: models.prefault({}).describe("Where local models come from, and are kept"),
  proxy: proxy.prefault({}).describe("How endpoints are reached"),
};

export type ProviderSettings = z.output<z.ZodObject<typeof providerSettings>>;
