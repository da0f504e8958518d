import type { ErrorCode } from "../../base/errors.ts";

const STATUSES: Partial<Record<ErrorCode, number>> = {
  INVALID_INPUT: 400,
  INVALID_CONFIG: 400,
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  FILE_NOT_FOUND: 404,
  CONFLICT: 409,
  CONFIRMATION_NEEDED: 409,
  TOO_LARGE: 413,
  RATE_LIMITED: 429,
  INTERNAL: 500,
  STORE_TOO_NEW: 500,
  PROVIDER_FAILED: 502,
  STORE_BUSY: 503,
  STORE_UNAVAILABLE: 503,
  SERVER_UNREACHABLE: 503,
};

/** The rest say that a well-formed request named something that cannot be used. */
export function statusOf(code: ErrorCode): number {
  return STATUSES[code] ?? 422;
}
