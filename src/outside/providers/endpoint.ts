import { setTimeout as delay } from "node:timers/promises";
import type * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { type Fetch, reasonOf } from "./network.ts";
import { Refusal } from "./types.ts";

export interface Endpoint {
  /** The section of the configuration that describes it. */
  section: string;
  url: URL;
  headers: Record<string, string>;
  key: string | undefined;
  timeoutSeconds: number;
  fetch: Fetch;
  closed: AbortSignal;
}

export interface PostOptions {
  signal?: AbortSignal | undefined;
  retries?: number | undefined;
  timeoutSeconds?: number;
}

const RETRIES = 3;
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 60_000;
const TOO_LONG =
  /too (?:large|long)|context (?:length|size|window)|maximum.{0,30}(?:tokens|length)|less than \d+ tokens/i;
/** Anthropic and DashScope report an empty account with the status of a bad request. */
const NO_CREDIT = /credit balance is too low|Arrearage/;

/** Accepts a server's root, a base such as /v1, or the whole route. */
export function routeOf(address: string, route: string): URL {
  const url = new URL(address);
  const path = url.pathname.replace(/\/+$/, "");
  const whole = /\/(?:embeddings?|rerank(?:ing)?|completions|messages)$/.test(path);
  url.pathname = whole ? path : `${path}${/\/(?:v\d\w*|openai)$/.test(path) ? "" : "/v1"}/${route}`;
  return url;
}

export function bearer(key: string | undefined): Record<string, string> {
  return key ? { authorization: `Bearer ${key}` } : {};
}

function nameOf({ section, url }: Endpoint): string {
  return `The ${section} endpoint at ${url.host}`;
}

/** A `status` means that the endpoint answered. Its words, in the message, may quote what was sent. */
export class Failure extends HaimaError {
  readonly status: number | undefined;

  constructor(endpoint: Endpoint, what: string, status?: number) {
    const next = say`Check that it is running, and ${endpoint.section}.url, .model and .api_key in \`haima config\`.`;
    super("PROVIDER_FAILED", `${nameOf(endpoint)} ${what}.`, next);
    this.status = status;
  }
}

function askedWait(headers: Headers): number | undefined {
  const after = headers.get("retry-after") ?? "";
  const waits = [
    Number.parseFloat(headers.get("retry-after-ms") ?? ""),
    Number.parseFloat(after) * 1000,
    Date.parse(after) - Date.now(),
  ];
  return waits.find(Number.isFinite);
}

/** A failure that may pass, with the wait that the server asked for. */
interface Setback {
  error: HaimaError;
  waitMs?: number | undefined;
}

function judge(endpoint: Endpoint, { status, headers }: Response, body: string): Setback {
  // Some providers quote the key back in their error.
  const safe = endpoint.key ? body.replaceAll(endpoint.key, "…") : body;
  const what = `answered ${status}: ${safe.replace(/[\s\p{Cc}]+/gu, " ").slice(0, 300)}`;
  if (NO_CREDIT.test(body)) throw new Failure(endpoint, what, status);
  // llama.cpp reports an input above its batch size as a server error.
  if ([400, 413, 422].includes(status) || (status === 500 && TOO_LONG.test(body))) {
    throw new Refusal(`${nameOf(endpoint)} ${what}.`, TOO_LONG.test(body));
  }
  const passing = [408, 409, 429].includes(status) || (status >= 500 && status !== 501);
  // DashScope calls its limit of tokens a minute a quota too.
  const isThrottled = body.includes("#token-limit");
  if (!passing || (body.includes("insufficient_quota") && !isThrottled)) throw new Failure(endpoint, what, status);
  const waitMs = askedWait(headers) ?? (isThrottled ? LONGEST_WAIT_MS : undefined);
  return { error: new Failure(endpoint, what, status), waitMs };
}

async function attempt(
  endpoint: Endpoint,
  body: string,
  stop: AbortSignal,
  seconds: number,
): Promise<string | Setback> {
  const request = new AbortController();
  const timer = setTimeout(() => request.abort(new DOMException("", "TimeoutError")), seconds * 1000);
  const abort = (): void => request.abort();
  stop.addEventListener("abort", abort);
  try {
    stop.throwIfAborted();
    const headers = { "content-type": "application/json", ...endpoint.headers };
    const response = await endpoint.fetch(endpoint.url, { method: "POST", headers, body, signal: request.signal });
    const text = await response.text();
    return response.ok ? text : judge(endpoint, response, text);
  } catch (error) {
    if (error instanceof HaimaError || stop.aborted) throw error;
    const problem = new Failure(endpoint, `failed: ${reasonOf(error)}`);
    // A server that hangs has had its time.
    if (request.signal.aborted) throw problem;
    return { error: problem };
  } finally {
    clearTimeout(timer);
    stop.removeEventListener("abort", abort);
  }
}

function parse<Reply>(endpoint: Endpoint, text: string, shape: z.ZodType<Reply>): Reply {
  try {
    // Python servers write NaN, which is not JSON.
    return shape.parse(JSON.parse(text.replace(/(?<=[[,] ?)-?(?:NaN|Infinity)(?=[,\]])/g, "null")));
  } catch {
    throw new Failure(endpoint, "gave a reply of another shape than its API has");
  }
}

/** Posts JSON, waiting out rate limits and short outages. */
export async function post<Reply>(
  endpoint: Endpoint,
  request: object,
  shape: z.ZodType<Reply>,
  { signal, retries = RETRIES, timeoutSeconds = endpoint.timeoutSeconds }: PostOptions = {},
): Promise<Reply> {
  const stop = signal ? AbortSignal.any([signal, endpoint.closed]) : endpoint.closed;
  const body = JSON.stringify(request);
  for (let tries = 0; ; tries++) {
    const outcome = await attempt(endpoint, body, stop, timeoutSeconds);
    if (typeof outcome === "string") return parse(endpoint, outcome, shape);
    const waitMs = outcome.waitMs ?? FIRST_WAIT_MS * 2 ** tries * (1 - Math.random() / 4);
    if (tries >= retries || waitMs > LONGEST_WAIT_MS) throw outcome.error;
    await delay(Math.max(0, waitMs), undefined, { signal: stop });
  }
}
