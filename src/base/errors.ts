import { say } from "./locale/say.ts";

export const ERROR_CODES = [
  "INVALID_INPUT",
  "INVALID_CONFIG",
  "NOT_FOUND",
  "CONFLICT",
  "CONFIRMATION_NEEDED",
  "UNAUTHENTICATED",
  "FORBIDDEN",
  "TOO_LARGE",
  "RATE_LIMITED",
  "FILE_NOT_FOUND",
  "FILE_UNREADABLE",
  "FILE_TOO_LARGE",
  "FILE_CORRUPT",
  "FILE_ENCRYPTED",
  "FILE_AMBIGUOUS",
  "UNKNOWN_FORMAT",
  "NO_TEXT",
  "NO_MESSAGES",
  "ARCHIVE_LIMIT",
  "STORE_BUSY",
  "STORE_UNAVAILABLE",
  "STORE_TOO_NEW",
  "SERVER_UNREACHABLE",
  "PROVIDER_MISSING",
  "PROVIDER_FAILED",
  "INTERNAL",
] as const;

export type ErrorCode = (typeof ERROR_CODES)[number];

export interface ErrorBody {
  code: ErrorCode;
  message: string;
  next: string;
}

/** A failure with a code for programs, and its cause and next step for people, in their language. */
export class HaimaError extends Error {
  override readonly name = "HaimaError";
  /** What went wrong, for a program to act on. */
  readonly code: ErrorCode;
  /** What a person can do about it. */
  readonly next: string;

  constructor(code: ErrorCode, message: string, next: string, options?: ErrorOptions) {
    super(say(message), options);
    this.code = code;
    this.next = say(next);
  }

  toJSON(): ErrorBody {
    return { code: this.code, message: this.message, next: this.next };
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function asHaimaError(error: unknown): HaimaError {
  if (error instanceof HaimaError) return error;
  return new HaimaError("INTERNAL", messageOf(error), "Run `haima doctor`; if it finds nothing, report this.", {
    cause: error,
  });
}

/** `fetch` says only "fetch failed" and keeps the reason in its cause. */
export function reasonOf(error: unknown): string {
  const { name, message, cause } = error as Error & { cause?: { code?: string; message?: string } };
  return name === "TimeoutError" ? "no reply in time" : cause?.message || cause?.code || message;
}
