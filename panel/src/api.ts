import { useLayoutEffect, useState } from "preact/hooks";
import type { ErrorBody } from "#server/base/errors";
import type { InputOf, OperationName, OutputOf } from "#server/interfaces/app/operations";
import { Cell, useCell } from "./cell.ts";
import { language } from "./language.ts";
import { beginWork } from "./working.ts";

export type { InputOf, OutputOf };
export type Failure = ErrorBody;

const TOKEN_KEY = "haima.token";
const SEEN = "Haima-Seen";
const UNREACHABLE: Failure = {
  code: "SERVER_UNREACHABLE",
  message: "The server does not answer.",
  next: "Check that haima serve or haima panel is still running.",
};

export const sharedToken = (): string | null => localStorage.getItem(TOKEN_KEY);

/** An empty one in the tab's storage says that the tab is signed out, whatever the browser's other tabs are. */
const storedToken = (): string | null => (sessionStorage.getItem(TOKEN_KEY) ?? sharedToken()) || null;

/** Why the sign-in form is shown, when the person did not ask for it. */
export const signedOutBecause = new Cell<string | undefined>(undefined);
export const token = new Cell(storedToken());
/** Raised when the store has changed, so that all that is on screen is read again. */
export const revision = new Cell(0);

// The tabs of a browser share one sign-in.
addEventListener("storage", () => token.value === storedToken() || token.set(storedToken()));

/** Only a token that expires by itself is kept beyond the tab. */
export function setToken(value: string | null, storage: Storage = sessionStorage): void {
  sessionStorage.removeItem(TOKEN_KEY);
  if (value) storage.setItem(TOKEN_KEY, value);
  else if (sharedToken() === token.value) localStorage.removeItem(TOKEN_KEY);
  else if (sharedToken()) sessionStorage.setItem(TOKEN_KEY, "");
  signedOutBecause.set(undefined);
  token.set(value);
}

export function forgetSharedToken(): void {
  localStorage.removeItem(TOKEN_KEY);
}

interface Options {
  signal?: AbortSignal;
  as?: string;
  /** Where the change log stood when the person's view was read. */
  seen?: number;
  /** The write is refused if one of these records has changed since. */
  on?: string[];
}

async function exchange<Data>(path: string, input: unknown, options: Options): Promise<{ data: Data; seen: number }> {
  const { signal, as: sent = token.value, seen = 0, on = [] } = options;
  const headers = {
    Authorization: `Bearer ${encodeURIComponent(sent ?? "")}`,
    "Content-Type": "application/json",
    "Haima-Language": language.value,
    [SEEN]: [seen, ...on].join(" "),
  };
  const answered = beginWork();
  const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(input), signal }).catch(
    () => null,
  );
  const body = await response?.json().catch(() => undefined);
  answered();
  if (response?.ok && body) return { data: body, seen: Number(response.headers.get(SEEN)) };
  if (body?.error?.code === "UNAUTHENTICATED" && sent === token.value) {
    setToken(null);
    signedOutBecause.set(body.error.message);
  }
  throw body?.error ?? UNREACHABLE;
}

/** Rejects with a `Failure`. */
export async function post<Result>(path: string, input: unknown, options: Options = {}): Promise<Result> {
  return (await exchange<Result>(path, input, options)).data;
}

export function call<Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  options?: Options,
): Promise<OutputOf<Name>> {
  return post(`v1/${name}`, input, options);
}

export type Call = typeof call;

export interface Reading<Data> {
  /** The last answer, which stays on screen while the next is on its way, or if reading it again fails. */
  data?: Data;
  /** Where the change log stood when `data` was read. */
  seen?: number;
  failure?: Failure;
  isLoading: boolean;
}

/** After these, what was read before is no longer there to show. */
const GONE: Failure["code"][] = ["NOT_FOUND", "FILE_NOT_FOUND", "FORBIDDEN"];

/** Reads again when the input or the store changes. Without an input it reads nothing. */
export function useReading<Data>(path: string, input: unknown): Reading<Data> {
  const asked = JSON.stringify([path, input]);
  const key = asked + useCell(revision) + useCell(language);
  const [answer, setAnswer] = useState<Omit<Reading<Data>, "isLoading"> & { key?: string; asked?: string }>({});
  useLayoutEffect(() => {
    if (!input) return;
    const overtaken = new AbortController();
    exchange<Data>(path, input, { signal: overtaken.signal })
      .catch((failure: Failure) => ({ ...(answer.asked === asked && !GONE.includes(failure.code) && answer), failure }))
      .then((outcome) => overtaken.signal.aborted || setAnswer({ ...outcome, key, asked }));
    return () => overtaken.abort();
  }, [key]);
  return input ? { ...answer, isLoading: answer.key !== key } : { isLoading: false };
}

export function useCall<Name extends OperationName>(
  name: Name,
  input: InputOf<Name> | undefined,
): Reading<OutputOf<Name>> {
  return useReading(`v1/${name}`, input);
}
