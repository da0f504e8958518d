import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import pRetry from "p-retry";
import { type ErrorBody, type ErrorCode, HaimaError } from "../../base/errors.ts";
import { derivedId, randomId } from "../../base/ids.ts";
import { say, scope } from "../../base/locale/say.ts";
import type { ProgressListener } from "../../base/progress.ts";
import { type Fetch, proxiedFetch, reasonOf } from "../../outside/providers/network.ts";
import type { Config } from "../../store/settings/settings.ts";
import type { Transport } from "./connection.ts";
import { serverToken, serverUrl } from "./server-address.ts";
import { EVENT_LINES, HEADERS, type WireEvent } from "./wire.ts";

/** A server at work sends a sign of life far more often than this. */
const SILENCE_MS = 60_000;
const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 1_000;
const PASSING: ErrorCode[] = ["SERVER_UNREACHABLE", "STORE_BUSY", "STORE_UNAVAILABLE", "RATE_LIMITED"];

function unreachable(url: URL, reason: string, cause?: unknown): HaimaError {
  return new HaimaError(
    "SERVER_UNREACHABLE",
    say`No haima server answers at ${url.origin}: ${reason}.`,
    "Check that `haima serve` runs there, and that HAIMA_URL or the `url` setting is right.",
    { cause },
  );
}

function refusal({ code, message, next }: ErrorBody): HaimaError {
  return new HaimaError(code, message, next);
}

async function readEvents(response: Response, onLine: (event: WireEvent) => void): Promise<unknown> {
  for await (const line of createInterface({ input: Readable.fromWeb(response.body as never) })) {
    const event: WireEvent = JSON.parse(line);
    if (event.error) throw refusal(event.error);
    if ("result" in event) return event.result;
    onLine(event);
  }
  throw new Error("the reply was cut off");
}

async function attempt(fetch: Fetch, url: URL, init: RequestInit, onProgress?: ProgressListener): Promise<unknown> {
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(new DOMException("", "TimeoutError")), SILENCE_MS);
  try {
    // Following a redirect would carry the token to wherever it points.
    const response = await fetch(url, { ...init, method: "POST", redirect: "manual", signal: silence.signal });
    const type = response.headers.get("content-type") ?? "";
    if (type.startsWith(EVENT_LINES)) {
      return await readEvents(response, ({ progress }) => {
        timer.refresh();
        if (progress) onProgress?.(progress);
      });
    }
    const text = await response.text();
    const body = type.startsWith("application/json") ? JSON.parse(text) : undefined;
    if (body && response.ok) return body;
    if (body?.error?.code && body.error.next) throw refusal(body.error);
    throw new Error(`something else answered, with status ${response.status}`);
  } catch (error) {
    throw error instanceof HaimaError ? error : unreachable(url, reasonOf(error), error);
  } finally {
    clearTimeout(timer);
  }
}

/** Every attempt at a call carries the same request id, so a write that is retried is stored once. */
export function remoteTransport(config: Config): Transport {
  const fetch = proxiedFetch(config.proxy);
  let server: { root: URL; token: string } | undefined;
  return {
    async send(caller, name, input, { requestId, onProgress } = {}) {
      server ??= { root: serverUrl(config.url!), token: serverToken(config) };
      const headers = {
        Authorization: `Bearer ${server.token}`,
        "Content-Type": "application/json",
        Accept: `application/json, ${EVENT_LINES}`,
        [HEADERS.request]: requestId ? encodeURIComponent(requestId) : randomId("r"),
        [HEADERS.connection]: derivedId("s", caller.connection),
        [HEADERS.place]: encodeURIComponent(JSON.stringify(caller.place)),
        [HEADERS.access]: caller.access,
        [HEADERS.language]: scope.current()?.language ?? "en",
      };
      const init = { headers, body: JSON.stringify(input ?? {}) };
      const url = new URL(`v1/${name}`, server.root);
      // Counted from the first failure, since a long call may fail late.
      let deadline: number | undefined;
      return pRetry(() => attempt(fetch, url, init, onProgress), {
        retries: Infinity,
        minTimeout: FIRST_PAUSE_MS / 2,
        maxTimeout: LONGEST_PAUSE_MS,
        randomize: true,
        shouldRetry({ error }) {
          deadline ??= performance.now() + config.url_retry_seconds * 1_000;
          const isHung = (error.cause as Error | undefined)?.name === "TimeoutError";
          return (
            PASSING.includes((error as HaimaError).code) && !isHung && performance.now() + FIRST_PAUSE_MS <= deadline
          );
        },
      });
    },
    close: async () => undefined,
  };
}
