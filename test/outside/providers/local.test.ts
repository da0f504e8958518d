import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Tokenizer } from "@huggingface/tokenizers";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { dot } from "../../../src/memory/vectors/similarity.ts";
import { encoderOf } from "../../../src/outside/providers/local/tokenizer.ts";
import { folder } from "../../support/folders.ts";
import { failing, MODELS, mockServer, SMALL_MODEL } from "../../support/models.ts";
import { providersWith } from "./support.ts";

const embedderOf = (model, models = MODELS) => providersWith({ embeddings: { model }, models }).embedder;
const smallFolder = join(MODELS.directory, SMALL_MODEL.replace("/", "--"));

describe("a local model", () => {
  it("gives the same vectors from a checkpoint as from the publisher's ONNX export, or from a folder", async () => {
    const text = "We moved the cache to Redis on Friday, and latency halved.";
    const exported = await embedderOf(SMALL_MODEL).query(text);
    const converted = embedderOf("sentence-transformers/all-MiniLM-L6-v2");
    await converted.prepare();
    expect(dot(exported, await converted.query(text))).toBeGreaterThan(0.97);
    expect(dot(exported, await converted.query("My cat likes boxes."))).toBeLessThan(0.3);
    expect(await embedderOf(smallFolder).query(text)).toEqual(exported);
  });

  it("pools and prefixes as its own files say, and else as its family does", async () => {
    const plain = embedderOf(SMALL_MODEL);
    const mean = await plain.query("tea");
    const variant = (name, files) => {
      const path = join(
        folder({
          [`${name}/.keep`]: "",
          ...Object.fromEntries(files.map(([file, json]) => [`${name}/${file}`, JSON.stringify(json)])),
        }),
        name,
      );
      for (const file of ["onnx", "config.json", "tokenizer.json", "tokenizer_config.json"])
        symlinkSync(join(smallFolder, file), join(path, file));
      return embedderOf(path);
    };
    const pooled = (mode) =>
      variant("model", [["1_Pooling/config.json", { [`pooling_mode_${mode}`]: true }]]).query("tea");
    const [first, last] = [await pooled("cls_token"), await pooled("lasttoken")];
    expect(new Set([mean, first, last].map(String)).size).toBe(3);
    expect(await variant("gte-multilingual-base", []).passages(["tea"])).toEqual([first]);
    expect(await variant("Qwen3-Embedding-0.6B", []).passages(["tea"])).toEqual([last]);
    const prompted = variant("model", [["config_sentence_transformers.json", { prompts: { query: "ask: " } }]]);
    expect([await prompted.query("tea"), ...(await prompted.passages(["tea"]))]).toEqual([
      await plain.query("ask: tea"),
      mean,
    ]);
  });

  it("reads a text beyond its window", async () => {
    expect(await embedderOf(SMALL_MODEL).query("記憶 ".repeat(50_000))).toHaveLength(384);
  });

  it("is loaded on first use and let go when idle", async () => {
    const providers = providersWith({ embeddings: { model: SMALL_MODEL }, models: { ...MODELS, idle_seconds: 0.05 } });
    expect(providers.loaded()).toEqual([]);
    const vector = await providers.embedder.query("tea");
    expect(providers.loaded()).toEqual([SMALL_MODEL]);
    await expect.poll(() => providers.loaded(), { timeout: 60_000 }).toEqual([]);
    expect(await providers.embedder.query("tea")).toEqual(vector);
  });

  it("reranks as a cross-encoder, and is refused in the wrong role", async () => {
    const model = "cross-encoder/ms-marco-MiniLM-L6-v2";
    const { reranker } = providersWith({ rerank: { model }, models: MODELS });
    const [wrong, right] = await reranker.score("capital of France", [
      "France makes cheese.",
      "Paris is France's capital.",
    ]);
    expect(right).toBeGreaterThan(wrong);
    await expect(embedderOf(model).query("tea")).rejects.toThrow("is a cross-encoder");
  });

  it("is downloaded from a mirror with progress, resuming where the connection broke", async () => {
    await embedderOf(SMALL_MODEL).prepare();
    const hub = await mockServer(({ url, headers, response }) => {
      const path = join(smallFolder, url.split("/resolve/main/")[1]);
      if (!existsSync(path)) return failing(404);
      const bytes = readFileSync(path);
      if (headers.range) return failing(206, bytes.subarray(Number(/\d+/.exec(headers.range)[0])));
      if (!path.endsWith(".onnx")) return failing(200, bytes);
      response
        .writeHead(200, { "content-length": bytes.length })
        .write(bytes.subarray(0, 15e6), () => response.destroy());
    });
    const models = { directory: folder(), hub_url: hub.url };
    const seen = new Set();
    await embedderOf("some/model", models).prepare((file) => seen.add(file));
    expect(seen).toContain("onnx/model_quantized.onnx");
    expect(hub.requests.at(-1).headers.range).toMatch(/^bytes=[1-9]/);
    hub.requests.length = 0;
    expect(await embedderOf("some/model", models).query("tea")).toEqual(await embedderOf(SMALL_MODEL).query("tea"));
    expect(hub.requests).toEqual([]);
  });

  it("that does not exist is named in the error", async () => {
    const hub = await mockServer(() => failing(404));
    await expect(embedderOf("no/such", { hub_url: hub.url }).query("tea")).rejects.toThrow("no/such was not found");
    await expect(embedderOf("text-embedding-3-small").query("tea")).rejects.toThrow("needs its url");
  });
});

it("cuts text into a multilingual model's pieces as the tokenizer library does", () => {
  const pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", "a", "b", "ab", "▁a", "bab", "記", "憶", "記憶", "▁記", "𠮷"];
  const file = {
    added_tokens: [],
    normalizer: { type: "NFKC" },
    pre_tokenizer: { type: "Metaspace", replacement: "▁", add_prefix_space: true },
    post_processor: { type: "RobertaProcessing", cls: ["<s>", 0], sep: ["</s>", 2] },
    decoder: null,
    model: { type: "Unigram", unk_id: 3, vocab: pieces.map((piece, id) => [piece, -Math.sqrt(id + 0.37)]) },
  };
  const [ours, theirs] = [encoderOf(file, {}, 512), new Tokenizer(file, {})];
  const texts = fc.string({ unit: fc.constantFrom(..."abＡ 記憶𠮷🦀z"), minLength: 1, maxLength: 12 });
  fc.assert(
    fc.property(texts, (text) => void expect(ours(text).ids).toEqual(theirs.encode(text).ids)),
    { seed: 2, numRuns: 300 },
  );
});
