import { connect } from "node:net";
import fc from "fast-check";
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from "undici";
import undiciTimers from "undici/lib/util/timers.js";
import { describe, expect, it, onTestFinished } from "vitest";
import { dot } from "../../../src/memory/vectors/similarity.ts";
import { jsonIn } from "../../../src/outside/providers/index.ts";
import { Refusal } from "../../../src/outside/providers/types.ts";
import { failing, hanging, mockServer, toyReply } from "../../support/models.ts";
import { providersWith } from "./support.ts";

async function embedderFor(answer, settings = {}) {
  const server = await mockServer(answer);
  return {
    ...server,
    embedder: providersWith({ embeddings: { url: server.url, model: "toy", ...settings } }).embedder,
  };
}

const words = (count) => Array.from({ length: count }, (_, i) => `word${i}`);
const chat = (content, finish_reason = "stop") => ({ choices: [{ message: { content }, finish_reason }] });

describe("an embeddings endpoint", () => {
  it.each([
    ["", "/v1/embeddings"],
    ["/v1/", "/v1/embeddings"],
    ["/api/paas/v4", "/api/paas/v4/embeddings"],
    ["/deployments/x/embeddings?api-version=1", "/deployments/x/embeddings?api-version=1"],
  ])("given as '%s' is reached at %s", async (path, route) => {
    const { url, requests } = await mockServer(toyReply);
    await providersWith({ embeddings: { url: url + path, model: "toy", api_key: "k1" } }).embedder.query("tea");
    expect(requests).toMatchObject([{ url: route, headers: { authorization: "Bearer k1" } }]);
  });

  it.each([
    ["voyage-3.5", { input: ["tea"], input_type: "query", output_dimension: 256 }],
    ["codestral-embed", { input: ["tea"], encoding_format: "float", output_dimension: 256 }],
    [
      "qwen3-embedding:0.6b",
      { input: [expect.stringMatching(/^Instruct: .*\nQuery:tea$/)], encoding_format: "float", dimensions: 256 },
    ],
    ["snowflake-arctic-embed2", { input: ["query: tea"], encoding_format: "float", dimensions: 256 }],
  ])("is asked for %s in that model's own terms", async (model, body) => {
    const { embedder, requests } = await embedderFor(toyReply, { model, dimensions: 256 });
    await embedder.query("tea");
    await embedder.passages(["tea"]);
    expect(requests[0].body).toEqual({ model, ...body });
    expect(requests[1].body.input).toEqual(["tea"]);
  });

  it("may answer in any order", async () => {
    const { embedder } = await embedderFor((request) => ({ data: toyReply(request).data.reverse() }));
    const [tea] = await embedder.passages(["tea", "car"]);
    expect(dot(tea, await embedder.query("tea"))).toBeCloseTo(1);
  });

  it("gets smaller batches once it has refused a large one", async () => {
    const { embedder, requests } = await embedderFor((request) =>
      request.body.input.length > 10 ? failing(413) : toyReply(request),
    );
    expect((await embedder.passages(words(32))).filter((answer) => answer instanceof Float32Array)).toHaveLength(32);
    requests.length = 0;
    await embedder.passages(words(32));
    expect(requests.map(({ body }) => body.input.length)).toEqual([8, 8, 8, 8]);
  });

  it("gets a text in halves when the whole is too large, and no retry", async () => {
    const tooLarge = failing(500, "input is too large to process");
    const { embedder, requests } = await embedderFor((request) =>
      request.body.input[0].length > 200 ? tooLarge : toyReply(request),
    );
    expect((await embedder.passages(["tea ".repeat(100)]))[0]).toBeInstanceOf(Float32Array);
    expect(requests).toHaveLength(3);
  });

  it("loses only the text for which it gives NaN", async () => {
    const { embedder } = await embedderFor(({ body }) =>
      failing(200, `{"data":[${body.input.map((text) => `{"embedding":[1, ${text === "bad" ? "NaN" : 2}]}`)}]}`),
    );
    expect((await embedder.passages(["a", "bad", "c"])).map((answer) => answer instanceof Refusal)).toEqual([
      false,
      true,
      false,
    ]);
  });

  it("is asked again after a rate limit, but not after a spent quota or a wrong key", async () => {
    const limited = await embedderFor((request, count) =>
      count < 3 ? failing(429, "", { "retry-after-ms": "1" }) : toyReply(request),
    );
    expect((await limited.embedder.passages(["tea"]))[0]).toBeInstanceOf(Float32Array);
    for (const refusal of [failing(429, "insufficient_quota"), failing(401, "bad key k-secret")]) {
      const { embedder, requests } = await embedderFor(() => refusal, { api_key: "k-secret" });
      const error = await embedder.passages(["tea"]).catch((thrown) => thrown);
      expect([error.code, requests.length, error.message.includes("k-secret")]).toEqual(["PROVIDER_FAILED", 1, false]);
    }
  });

  it("is given up on when it hangs", async () => {
    const { embedder } = await embedderFor(hanging, { query_timeout_seconds: 0.05 });
    await expect(embedder.query("tea")).rejects.toThrow("no reply in time");
  });

  it("may take longer than the five minutes that fetch allows, if its timeout says so", async () => {
    // Node's own copy of undici has a clock that no test can turn, so this one stands in for it.
    const usual = getGlobalDispatcher();
    setGlobalDispatcher(new Agent());
    onTestFinished(() => setGlobalDispatcher(usual));
    const afterTenMinutes = (request) => {
      for (const milliseconds of [0, 300_000, 300_000]) undiciTimers.tick(milliseconds);
      return toyReply(request);
    };
    const { embedder, requests } = await embedderFor(afterTenMinutes, { timeout_seconds: 900 });
    expect((await embedder.passages(["tea"]))[0]).toBeInstanceOf(Float32Array);
    expect(requests).toHaveLength(1);
  });

  it.each([
    '{"error":{"message":"API key not valid.","details":[{"reason":"API_KEY_INVALID"}]}}',
    "API key expired. Please renew the API key.",
    "Incorrect API key provided",
    "You have reached your specified workspace API usage limits.",
    '{"code":"billing_hard_limit_reached"}',
    "This organization has been disabled.",
    "User location is not supported for the API use.",
    "账户余额不足",
  ])("has its account blamed, and not the text, for a 400 that says %s", async (body) => {
    const { embedder, requests } = await embedderFor(() => failing(400, body));
    const error = await embedder.query("tea").catch((thrown) => thrown);
    expect([error.code, error instanceof Refusal, requests.length]).toEqual(["PROVIDER_FAILED", false, 1]);
  });

  it("has the text blamed when a 400 only quotes what that says of an account", async () => {
    const { embedder } = await embedderFor(({ body }) => failing(400, `Cannot read "${body.input}"`));
    await expect(embedder.query("Our API key expired today")).rejects.toBeInstanceOf(Refusal);
  });

  it("is reached through a proxy, unless it is on loopback", async () => {
    const target = await mockServer(toyReply);
    const proxy = await mockServer(() => failing(502));
    const tunnels = [];
    proxy.server.on("connect", (request, socket) => {
      tunnels.push(request.url);
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(connect(Number(new URL(target.url).port), "127.0.0.1")).pipe(socket);
    });
    for (const url of [target.url, "http://models.invalid"]) {
      await providersWith({ embeddings: { url, model: "toy" }, proxy: { http: proxy.url } }).embedder.query("tea");
    }
    expect([tunnels, target.requests.length]).toEqual([["models.invalid:80"], 2]);
  });
});

describe("a rerank endpoint", () => {
  const reply = {
    results: [
      { index: 1, relevance_score: 8 },
      { index: 0, relevance_score: -11 },
    ],
  };

  it("has its scores placed by index", async () => {
    const { url } = await mockServer(() => reply);
    const { reranker } = providersWith({ rerank: { url, model: "m" } });
    expect(await reranker.score("q", ["a", "b"])).toEqual([-11, 8]);
    await expect(reranker.score("q", ["a", "b", "c"])).rejects.toThrow("2 of 3");
  });

  it("gets the embeddings key only on the same server", async () => {
    const [own, other] = [await mockServer(() => reply), await mockServer(() => reply)];
    for (const { url } of [own, other]) {
      await providersWith({ embeddings: { url: own.url, api_key: "k1" }, rerank: { url, model: "m" } }).reranker.score(
        "q",
        ["a", "b"],
      );
    }
    expect([own, other].map(({ requests }) => requests[0].headers.authorization)).toEqual(["Bearer k1", undefined]);
  });
});

describe("an LLM", () => {
  const prompt = { system: "Be brief.", prompt: "Hello", maxTokens: 9 };

  it("speaks OpenAI's API, with the limit under the name that the model wants", async () => {
    const { url } = await mockServer(({ body }) =>
      body.max_tokens
        ? failing(400, "Use 'max_completion_tokens' instead.")
        : {
            ...chat("<think>hm</think>Hi", "length"),
            usage: { prompt_tokens: 5, completion_tokens: body.max_completion_tokens },
          },
    );
    const completion = await providersWith({ llm: { url, model: "m" } }).llm.complete(prompt);
    expect(completion).toEqual({ text: "Hi", usage: { input: 5, output: 9 }, incomplete: true });
  });

  it("speaks Anthropic's", async () => {
    const content = [{ type: "thinking" }, { type: "text", text: "H" }, { type: "text", text: "i" }];
    const { url, requests } = await mockServer(() => ({
      content,
      stop_reason: "end_turn",
      usage: { input_tokens: 4, output_tokens: 2 },
    }));
    const { llm } = providersWith({ llm: { url, model: "m", provider: "anthropic", api_key: "k1" } });
    expect(await llm.complete(prompt)).toEqual({ text: "Hi", usage: { input: 4, output: 2 }, incomplete: false });
    expect(requests).toMatchObject([
      { url: "/v1/messages", headers: { "x-api-key": "k1", "anthropic-version": "2023-06-01" } },
    ]);
    expect(requests[0].body).toEqual({
      model: "m",
      max_tokens: 9,
      system: "Be brief.",
      messages: [{ role: "user", content: "Hello" }],
    });
  });

  it("may be a command, whose failure is reported", async () => {
    const run = (script) =>
      providersWith({ llm: { command: `"${process.execPath}" -e '${script}'` } }).llm.complete(prompt);
    expect((await run("process.stdin.pipe(process.stdout)")).text).toBe("[haima internal]\nBe brief.\n\nHello");
    await expect(run('console.error("not logged in"); process.exit(2)')).rejects.toThrow("not logged in");
  });

  it("can rerank", async () => {
    const { url } = await mockServer(() => chat("```json\n[2, 0, 99]\n```"));
    const [first, second, third] = await providersWith({
      llm: { url, model: "m" },
      rerank: { model: "llm" },
    }).reranker.score("q", ["a", "b", "c"]);
    expect(third > first && first > second).toBe(true);
  });
});

describe("jsonIn", () => {
  const values = fc.dictionary(fc.string(), fc.jsonValue(), { minKeys: 1 }).map((value) => JSON.stringify(value));

  it("finds a value behind thinking, prose and a fence", () => {
    const property = fc.property(values, (json) => {
      expect(jsonIn(`<think>{"no": [</think>See [1] and [this]:\n\`\`\`json\n${json}\n\`\`\``)).toEqual(
        JSON.parse(json),
      );
    });
    fc.assert(property, { seed: 1 });
  });

  it("finds nothing in one that was cut off", () => {
    fc.assert(
      fc.property(values, fc.nat(), (json, at) => jsonIn(json.slice(0, at % json.length)) === undefined),
      { seed: 1 },
    );
  });
});
