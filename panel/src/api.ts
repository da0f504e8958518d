import { useEffect, useState } from "preact/hooks";
import type { ErrorBody } from "#server/model/errors";
import type { InputOf, OperationName, OutputOf } from "#server/operations/index";
import { Cell, useCell } from "./cell.ts";
import { t } from "./language.ts";

export type { InputOf, OutputOf };
export type Failure = ErrorBody;

const TOKEN_KEY = "haima.token";

export const token = new Cell(sessionStorage.getItem(TOKEN_KEY) ?? localStorage.getItem(TOKEN_KEY));
/** Raised after each write, so that all that is on screen is read again. */
export const revision = new Cell(0);

/** Only a token that expires by itself is kept beyond the tab. */
export function setToken(value: string | null, storage: Storage = sessionStorage): void {
  for (const each of [sessionStorage, localStorage]) each.removeItem(TOKEN_KEY);
  if (value) storage.setItem(TOKEN_KEY, value);
  token.set(value);
}

interface Options {
  signal?: AbortSignal;
  as?: string;
}

/** Rejects with a `Failure`. */
export async function post<Result>(path: string, input: unknown, { signal, as }: Options = {}): Promise<Result> {
  const sent = as ?? token.value;
  const headers = { Authorization: `Bearer ${encodeURIComponent(sent ?? "")}`, "Content-Type": "application/json" };
  const body = await fetch(path, { method: "POST", headers, body: JSON.stringify(input), signal })
    .then((response) => response.json().then((json) => (response.ok ? { result: json } : json)))
    .catch(() => ({}));
  if (body.result) return body.result;
  if (body.error?.code === "UNAUTHENTICATED" && sent === token.value) setToken(null);
  const next = t("Check that haima serve or haima panel is still running.");
  throw (
    body.error ?? ({ code: "SERVER_UNREACHABLE", message: t("The server does not answer."), next } satisfies Failure)
  );
}

export function call<Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  options?: Options,
): Promise<OutputOf<Name>> {
  return post(`v1/${name}`, input, options);
}

export interface Reading<Data> {
  /** The last answer, which stays on screen while the next is on its way, or if reading it again fails. */
  data?: Data;
  failure?: Failure;
  isLoading: boolean;
}

/** After these, what was read before is no longer there to show. */
const GONE: Failure["code"][] = ["NOT_FOUND", "FILE_NOT_FOUND", "FORBIDDEN"];

/** Reads again when the input changes or something was written. Without an input it reads nothing. */
export function useCall<Name extends OperationName>(
  name: Name,
  input: InputOf<Name> | undefined,
): Reading<OutputOf<Name>> {
  const asked = JSON.stringify([name, input]);
  const key = asked + useCell(revision);
  const [answer, setAnswer] = useState<{ key?: string; asked?: string; data?: OutputOf<Name>; failure?: Failure }>({});
  useEffect(() => {
    if (!input) return;
    const overtaken = new AbortController();
    call(name, input, { signal: overtaken.signal })
      .then(
        (data) => ({ data }),
        (failure: Failure) => ({
          failure,
          data: answer.asked === asked && !GONE.includes(failure.code) ? answer.data : undefined,
        }),
      )
      .then((outcome) => overtaken.signal.aborted || setAnswer({ key, asked, ...outcome }));
    return () => overtaken.abort();
  }, [key]);
  return input ? { ...answer, isLoading: answer.key !== key } : { isLoading: false };
}
