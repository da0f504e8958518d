import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { call, type Failure, type InputOf, type OutputOf, revision } from "../api.ts";
import { Cell, useCell } from "../cell.ts";
import { t } from "../language.ts";
import { withCode } from "./states.tsx";

const SHOWN_MS = 10_000;

const notice = new Cell<{ text: string; isBad?: boolean; batch?: string | null } | undefined>(undefined);

/** Does a write, says how it went, and offers to undo it if its result names a batch. True when it went through. */
export async function act<Result extends object>(
  work: Promise<Result>,
  done: string | ((result: Result) => string),
): Promise<boolean> {
  notice.set(undefined);
  try {
    const result = await work;
    const { batch } = result as { batch?: string | null };
    notice.set({ text: typeof done === "string" ? done : done(result), batch });
    return true;
  } catch (failure) {
    notice.set({ text: `${(failure as Failure).message} ${(failure as Failure).next}`, isBad: true });
    return false;
  } finally {
    revision.set(revision.value + 1);
  }
}

function undoOutcome({ undone, skipped }: OutputOf<"undo">): string {
  if (skipped === 0) return undone > 0 ? t("Undone.") : t("There was nothing left to undo.");
  const left = t("Changes that later ones overtook, or that cannot be reversed: {n}.", { n: skipped });
  return `${undone > 0 ? t("Changes undone: {n}.", { n: undone }) : t("Nothing was undone.")} ${left}`;
}

export function undo(input: InputOf<"undo">): Promise<boolean> {
  return act(call("undo", input), undoOutcome);
}

/** One that needs an answer stays until it is dismissed, or the next write. */
export function Notice(): JSX.Element {
  const shown = useCell(notice);
  useEffect(() => {
    const timer = shown && !shown.isBad && !shown.batch ? setTimeout(() => notice.set(undefined), SHOWN_MS) : undefined;
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div role="status">
      {shown && (
        <p class={shown.isBad ? "notice bad" : "notice"}>
          <span>{withCode(shown.text)}</span>
          {shown.batch && (
            <Action
              run={() =>
                act(
                  call("undo", { batch: shown.batch! }).then((result) => ({ ...result, batch: null })),
                  undoOutcome,
                )
              }
            >
              {t("Undo")}
            </Action>
          )}
          <button type="button" class="quiet" aria-label={t("Dismiss")} onClick={() => notice.set(undefined)}>
            ✕
          </button>
        </p>
      )}
    </div>
  );
}

interface ActionProps {
  run(): Promise<unknown>;
  /** Asked first, for what cannot be undone. */
  question?: string;
  kind?: "primary" | "danger" | "quiet";
  children: ComponentChildren;
}

/** A button that ignores a second press while its work is under way, and keeps the focus meanwhile. */
export function Action({ run, question, kind, children }: ActionProps): JSX.Element {
  const [isBusy, setBusy] = useState(false);
  const onClick = (): void => {
    if (isBusy || (question && !confirm(question))) return;
    setBusy(true);
    run().finally(() => setBusy(false));
  };
  return (
    <button type="button" class={kind} aria-disabled={isBusy} onClick={onClick}>
      {children}
    </button>
  );
}
