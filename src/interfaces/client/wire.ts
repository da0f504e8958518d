import type { ErrorBody } from "../../base/errors.ts";
import type { Progress } from "../../base/progress.ts";

/** What a client says of itself. None of it can widen what its token allows. */
export const HEADERS = {
  request: "Idempotency-Key",
  connection: "Haima-Connection",
  place: "Haima-Place",
  access: "Haima-Access",
  language: "Haima-Language",
  user: "Haima-User",
  common: "Haima-Common",
} as const;

/** The headers by which a call is confined to an end user. */
export function userHeaders(user: string | undefined, readsCommon?: boolean): Record<string, string> {
  if (user === undefined) return {};
  return { [HEADERS.user]: encodeURIComponent(user), ...(readsCommon && { [HEADERS.common]: "1" }) };
}

/** A client that accepts this gets a slow operation's reply as lines, so that it can tell slow from dead. */
export const EVENT_LINES = "application/x-ndjson";

/** One such line. An empty object is a sign of life. */
export interface WireEvent {
  progress?: Progress;
  result?: unknown;
  error?: ErrorBody;
}

/** Not `randomUUID`, which a browser has only on HTTPS. */
export function newNonce(): string {
  return [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("-");
}
