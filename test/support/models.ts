import { once } from "node:events";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** Downloaded once, and kept between runs. */
export const MODELS = {
  directory: process.env.HAIMA_MODELS_DIRECTORY ?? join(tmpdir(), "haima-test-models"),
  threads: 1,
  ...(process.env.HF_ENDPOINT && { hub_url: process.env.HF_ENDPOINT }),
};
export const SMALL_MODEL = "Xenova/all-MiniLM-L6-v2";

/** A server on loopback. `answer(request)` gives JSON, or `{ status, headers, body }` under `raw`, or never settles. */
export async function mockServer(answer) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const sent = (await buffer(incoming)).toString();
    const request = { url: incoming.url, headers: incoming.headers, body: sent && JSON.parse(sent), response };
    requests.push(request);
    const reply = await answer(request, requests.length);
    if (reply === undefined) return;
    const { status = 200, headers = {}, body = "" } = reply.raw ?? { body: JSON.stringify(reply) };
    response.writeHead(status, headers).end(body);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests, server };
}

export const failing = (status, body = "", headers = {}) => ({ raw: { status, body, headers } });
export const hanging = () => new Promise(() => {});

const DIMENSIONS = 256;
const SYNONYMS = { automobile: "car", vehicle: "car", physician: "doctor", beverage: "tea" };

/** A toy model: the sum of a fixed random direction for each word. It knows a few synonyms. */
export function toyVector(text, model = "toy") {
  const vector = new Array(DIMENSIONS).fill(0);
  for (const word of text.toLowerCase().match(/[a-z0-9]+|\p{L}/gu) ?? ["empty"]) {
    let state = 7;
    for (const char of model + (SYNONYMS[word] ?? word)) state = Math.imul(state ^ char.codePointAt(0), 0x01000193);
    for (let i = 0; i < DIMENSIONS; i++) {
      state = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + i;
      vector[i] += state & 0x10000 ? 1 : -1;
    }
  }
  return vector;
}

export function toyReply({ body: { input, model } }) {
  return { data: input.map((text, index) => ({ index, embedding: toyVector(text, model) })) };
}

/** An embeddings endpoint. Set `fault` to a function that answers in its place, or returns nothing to let it answer. */
export async function toyEndpoint(model = "toy") {
  const endpoint = await mockServer(async (request) => (await endpoint.fault?.(request)) ?? toyReply(request));
  endpoint.settings = { embeddings: { url: endpoint.url, model, timeout_seconds: 20, query_timeout_seconds: 20 } };
  endpoint.variables = { HAIMA_EMBEDDINGS_URL: endpoint.url, HAIMA_EMBEDDINGS_MODEL: model };
  return endpoint;
}
