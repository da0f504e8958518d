import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { call, type Failure, type InputOf, type OutputOf } from "../api.ts";
import { Cell, useCell } from "../cell.ts";
import { refresh } from "../following.ts";
import { say, t } from "../language.ts";
import { beginWork } from "../working.ts";
import { Action } from "./action.tsx";
import { withCode } from "./states.tsx";

const SHOWN_MS = 10_000;

export interface Outcome {
  text: string;
  tone?: "warn" | "bad";
  /** By default, the undoing of the batch that the result names. Null offers none. */
  undo?: (() => Promise<unknown>) | null;
}

const notice = new Cell<Outcome | undefined>(undefined);

/** Does a write, says how it went, and waits for the view to show it. The result is its failure, if it failed. */
export async function act<Result extends object>(
  work: Promise<Result>,
  done: string | ((result: Result) => Outcome),
): Promise<Failure | undefined> {
  const shown = beginWork();
  notice.set(undefined);
  try {
    const result = await work;
    const { batch, outcome, changed } = result as { batch?: string | null; outcome?: string; changed?: boolean };
    const byBatch = batch ? () => undo({ batch }, false) : null;
    if (outcome === "queued") notice.set({ text: t("Queued for the server that keeps the vault."), tone: "warn" });
    else if (typeof done !== "string") notice.set({ undo: byBatch, ...done(result) });
    else if (outcome === "unchanged" || changed === false)
      notice.set({ text: t("Nothing changed: it was so already.") });
    else notice.set({ text: done, undo: byBatch });
    return undefined;
  } catch (thrown) {
    const failure = thrown as Failure;
    notice.set({ text: `${say(failure.message)} ${say(failure.next)}`, tone: "bad" });
    return failure;
  } finally {
    await refresh();
    shown();
  }
}

function undoOutcome({ undone, skipped }: OutputOf<"undo">): Outcome {
  if (skipped === 0) return { text: undone > 0 ? t("Undone.") : t("There was nothing left to undo.") };
  const done = undone > 0 ? t("Changes undone: {n}.", { n: undone }) : t("Nothing was undone.");
  const left = t("Changes that later ones overtook, or that cannot be reversed: {n}.", { n: skipped });
  return { text: `${done} ${left}`, tone: "warn" };
}

export function undo(input: InputOf<"undo">, offersUndo = true): Promise<unknown> {
  return act(call("undo", input), (result) => ({ ...undoOutcome(result), ...(!offersUndo && { undo: null }) }));
}

/** One that needs an answer stays until it is dismissed, or the next write. */
export function Notice(): JSX.Element {
  const shown = useCell(notice);
  useEffect(() => {
    const timer = shown && !shown.tone && !shown.undo ? setTimeout(() => notice.set(undefined), SHOWN_MS) : undefined;
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div role="status">
      {shown && (
        <p class={`notice ${shown.tone ?? ""}`}>
          <span>{withCode(shown.text)}</span>
          {shown.undo && <Action run={shown.undo}>{t("Undo")}</Action>}
          <button type="button" class="quiet" aria-label={t("Dismiss")} onClick={() => notice.set(undefined)}>
            ✕
          </button>
        </p>
      )}
    </div>
  );
}
