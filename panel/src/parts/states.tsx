import type { ComponentChildren, JSX } from "preact";
import { type Failure, type Reading, revision } from "../api.ts";
import { t } from "../language.ts";

/** The server's messages put commands in backticks. */
export function withCode(text: string): ComponentChildren {
  return text.split("`").map((piece, at) => (at % 2 === 1 ? <code key={piece}>{piece}</code> : piece));
}

export function Problem({ failure }: { failure: Failure }): JSX.Element {
  return (
    <p class="banner bad" role="alert">
      <strong>{failure.message}</strong> {withCode(failure.next)}{" "}
      {failure.code === "SERVER_UNREACHABLE" && (
        <button type="button" onClick={() => revision.set(revision.value + 1)}>
          {t("Try again")}
        </button>
      )}
    </p>
  );
}

/** Says what is missing, and the command that would change that. */
export function Empty({ children, command }: { children: ComponentChildren; command?: string }): JSX.Element {
  return (
    <div class="empty">
      <p>{children}</p>
      {command && <code>{command}</code>}
    </div>
  );
}

interface LoadedProps<Data> {
  reading: Reading<Data>;
  children(data: Data): ComponentChildren;
}

export function Loaded<Data>({ reading: { data, failure, isLoading }, children }: LoadedProps<Data>): JSX.Element {
  if (failure && data === undefined) return <Problem failure={failure} />;
  return (
    <div class="loaded" aria-busy={isLoading}>
      {failure && <Problem failure={failure} />}
      {data === undefined ? <p class="waiting">{t("Loading…")}</p> : children(data)}
    </div>
  );
}
