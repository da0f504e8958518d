// `haima/client` is made of this file, so it uses nothing of Node's.
import pRetry from "p-retry";
import { type ErrorBody, type ErrorCode, HaimaError, reasonOf } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import type { ProgressListener } from "../../base/progress.ts";
import type { Finder } from "../../base/text/redaction.ts";
import { outgoingBody } from "./outgoing.ts";
import { EVENT_LINES, HEADERS, newNonce, type WireEvent } from "./wire.ts";

/** A server at work sends a sign of life far more often than this. */
const SILENCE_MS = 60_000;
const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 1_000;
const PASSING: ErrorCode[] = ["SERVER_UNREACHABLE", "STORE_BUSY", "STORE_UNAVAILABLE", "RATE_LIMITED"];

export interface Server {
  root: URL;
  token: string;
  retrySeconds: number;
  /** For the keys that only a library made for Node.js knows. */
  finder?: Finder;
  fetch(url: URL, init: RequestInit): Promise<Response>;
}

interface Options {
  requestId?: string;
  onProgress?: ProgressListener;
  signal?: AbortSignal;
}

/** The server's root, with a final slash. People paste its MCP address, or leave out the scheme. */
export function serverUrl(given: string = ""): URL {
  const text = given.trim().replace(/\/*(?:\/mcp\/*)?$/, "/");
  const address = text.includes("://") ? text : `http://${text}`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new HaimaError(
    "INVALID_CONFIG",
    "url: not a plain http or https address.",
    "Write it as http://127.0.0.1:8085, and give the token as HAIMA_TOKEN.",
  );
}

export function sendableToken(given: string | undefined): string {
  const token = given?.trim();
  if (token && !/[^!-~]/.test(token)) return token;
  throw new HaimaError(
    "UNAUTHENTICATED",
    token ? "The token holds characters that no token has." : "A server is configured, but no token.",
    "Run `haima token create AGENT` on the server's machine, and set HAIMA_TOKEN here.",
  );
}

function unreachable(url: URL, cause: unknown): HaimaError {
  return new HaimaError(
    "SERVER_UNREACHABLE",
    say`No haima server answers at ${url.origin}: ${reasonOf(cause)}.`,
    "Check that `haima serve` runs there, and that HAIMA_URL or the `url` setting is right.",
    { cause },
  );
}

function refusal({ code, message, next }: ErrorBody): HaimaError {
  return new HaimaError(code, message, next);
}

async function readEvents(response: Response, onEvent: (event: WireEvent) => void): Promise<unknown> {
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  let partial = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = read.value.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop()!;
    for (const line of lines) {
      const event: WireEvent = JSON.parse(line);
      if (event.error) throw refusal(event.error);
      if ("result" in event) return event.result;
      onEvent(event);
    }
  }
  throw new Error("the reply was cut off");
}

async function attempt({ fetch }: Server, url: URL, init: RequestInit, options: Options): Promise<unknown> {
  const silence = new AbortController();
  const wait = (): ReturnType<typeof setTimeout> =>
    setTimeout(() => silence.abort(new DOMException("", "TimeoutError")), SILENCE_MS);
  let timer = wait();
  const signal = options.signal ? AbortSignal.any([silence.signal, options.signal]) : silence.signal;
  try {
    // Following a redirect would carry the token to wherever it points.
    const response = await fetch(url, { ...init, method: "POST", redirect: "manual", signal });
    const type = response.headers.get("content-type") ?? "";
    if (type.startsWith(EVENT_LINES)) {
      return await readEvents(response, ({ progress }) => {
        clearTimeout(timer);
        timer = wait();
        if (progress) options.onProgress?.(progress);
      });
    }
    const text = await response.text();
    const body = type.startsWith("application/json") ? JSON.parse(text) : undefined;
    if (body && response.ok) return body;
    if (body?.error?.code && body.error.next) throw refusal(body.error);
    throw new Error(`something else answered, with status ${response.status}`);
  } catch (error) {
    throw error instanceof HaimaError ? error : unreachable(url, error);
  } finally {
    clearTimeout(timer);
  }
}

/** Runs an operation on a server. Every attempt carries the same request id, so a write that is retried is stored once. */
export async function post(
  server: Server,
  operation: string,
  input: unknown,
  claims: Record<string, string>,
  options: Options = {},
): Promise<unknown> {
  const headers = {
    ...claims,
    Authorization: `Bearer ${server.token}`,
    "Content-Type": "application/json",
    Accept: `application/json, ${EVENT_LINES}`,
    [HEADERS.request]: encodeURIComponent(options.requestId || newNonce()),
  };
  const init = { headers, body: await outgoingBody(operation, input, server.finder) };
  const url = new URL(`v1/${operation}`, server.root);
  // Counted from the first failure, since a long call may fail late.
  let deadline: number | undefined;
  return pRetry(() => attempt(server, url, init, options), {
    retries: Infinity,
    minTimeout: FIRST_PAUSE_MS / 2,
    maxTimeout: LONGEST_PAUSE_MS,
    randomize: true,
    signal: options.signal,
    shouldRetry({ error }) {
      deadline ??= performance.now() + server.retrySeconds * 1_000;
      const isHung = (error.cause as Error | undefined)?.name === "TimeoutError";
      return PASSING.includes((error as HaimaError).code) && !isHung && performance.now() + FIRST_PAUSE_MS <= deadline;
    },
  });
}
