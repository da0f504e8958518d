import { setTimeout as delay } from "node:timers/promises";
import pRetry from "p-retry";
import type * as z from "zod";
import { HaimaError, reasonOf } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import type { Fetch } from "./network.ts";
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
/** Many services report a wrong key, an empty account or a spending limit with the status of a bad request. */
const ACCOUNT =
  /(?:invalid|incorrect|expired|missing)[ _-]api[ _-]?key|api[ _-]?key[ _](?:is )?(?:not valid|invalid|expired)|credit balance|insufficient[ _](?:balance|credit|funds)|(?:usage|spend(?:ing)?) limit|billing[ _](?:hard|not|is|details)|budget (?:has been )?exceeded|(?:organi[sz]ation|account) (?:has been|is) (?:disabled|suspended|deactivated)|location is not supported|Arrearage|[余餘][额額]不足|欠[费費]/i;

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
  /** Of a failure that may pass: the wait that the server asked for, if any. */
  readonly waitMs: number | undefined;

  constructor(endpoint: Endpoint, what: string, status?: number, waitMs?: number) {
    const next = say`Check that it is running, and ${endpoint.section}.url, .model and .api_key in \`haima config\`.`;
    super("PROVIDER_FAILED", `${nameOf(endpoint)} ${what}.`, next);
    this.status = status;
    this.waitMs = waitMs;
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

function judge(endpoint: Endpoint, sent: string, { status, headers }: Response, body: string): HaimaError {
  // Some providers quote the key back in their error.
  const safe = endpoint.key ? body.replaceAll(endpoint.key, "…") : body;
  const what = `answered ${status}: ${safe.replace(/[\s\p{Cc}]+/gu, " ").slice(0, 300)}`;
  // An error may quote what was sent, and a 429 that names a limit may pass.
  const words = status === 429 ? undefined : ACCOUNT.exec(body)?.[0];
  if (words && !sent.includes(words)) return new Failure(endpoint, what, status);
  // llama.cpp reports an input above its batch size as a server error.
  if ([400, 413, 422].includes(status) || (status === 500 && TOO_LONG.test(body))) {
    return new Refusal(`${nameOf(endpoint)} ${what}.`, TOO_LONG.test(body));
  }
  const passing = [408, 409, 429].includes(status) || (status >= 500 && status !== 501);
  // DashScope calls its limit of tokens a minute a quota too.
  const isThrottled = body.includes("#token-limit");
  if (!passing || (body.includes("insufficient_quota") && !isThrottled)) return new Failure(endpoint, what, status);
  return new Failure(endpoint, what, status, askedWait(headers) ?? (isThrottled ? LONGEST_WAIT_MS : 0));
}

async function attempt(endpoint: Endpoint, body: string, stop: AbortSignal, seconds: number): Promise<string> {
  const request = new AbortController();
  const timer = setTimeout(() => request.abort(new DOMException("", "TimeoutError")), seconds * 1000);
  const abort = (): void => request.abort();
  stop.addEventListener("abort", abort);
  try {
    const headers = { "content-type": "application/json", ...endpoint.headers };
    const response = await endpoint.fetch(endpoint.url, { method: "POST", headers, body, signal: request.signal });
    const text = await response.text();
    if (response.ok) return text;
    throw judge(endpoint, body, response, text);
  } catch (error) {
    if (error instanceof HaimaError || stop.aborted) throw error;
    // A server that hangs has had its time.
    throw new Failure(endpoint, `failed: ${reasonOf(error)}`, undefined, request.signal.aborted ? undefined : 0);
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
  const text = await pRetry(() => attempt(endpoint, body, stop, timeoutSeconds), {
    retries,
    minTimeout: FIRST_WAIT_MS / 2,
    randomize: true,
    signal: stop,
    shouldRetry({ error }) {
      const { waitMs = Infinity } = error as Failure;
      return waitMs <= LONGEST_WAIT_MS && delay(Math.max(0, waitMs), true, { signal: stop });
    },
  });
  return parse(endpoint, text, shape);
}
