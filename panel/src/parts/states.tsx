import { type ComponentChildren, createContext, type JSX } from "preact";
import type { Failure, Reading } from "../api.ts";
import { refresh } from "../following.ts";
import { say, t } from "../language.ts";

/** Where the change log stood when the data around an action was read. */
export const Seen = createContext<number | undefined>(undefined);

/** The server's messages put commands in backticks. */
export function withCode(text: string): ComponentChildren {
  return text.split("`").map((piece, at) => (at % 2 === 1 ? <code key={piece}>{piece}</code> : piece));
}

export function Problem({ failure }: { failure: Failure }): JSX.Element {
  return (
    <p class="banner bad" role="alert">
      <strong>{say(failure.message)}</strong> {withCode(say(failure.next))}{" "}
      {failure.code === "SERVER_UNREACHABLE" && (
        <button type="button" onClick={refresh}>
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

export function Loaded<Data>({
  reading: { data, seen, failure, isLoading },
  children,
}: LoadedProps<Data>): JSX.Element {
  if (failure && data === undefined) return <Problem failure={failure} />;
  return (
    <div class="loaded" aria-busy={isLoading}>
      {failure && <Problem failure={failure} />}
      {data === undefined ? (
        <p class="waiting">{t("Loading…")}</p>
      ) : (
        <Seen.Provider value={seen}>{children(data)}</Seen.Provider>
      )}
    </div>
  );
}

/** Something that the server said is amiss. */
export function Warning({ text, tone = "warn" }: { text: string; tone?: "warn" | "bad" }): JSX.Element {
  return <p class={`banner ${tone}`}>{withCode(say(text))}</p>;
}
