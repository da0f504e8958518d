import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { call, type Failure, type InputOf, type OutputOf, token } from "../api.ts";
import { Cell, useCell } from "../cell.ts";
import { refresh } from "../following.ts";
import { say, t } from "../language.ts";
import { route } from "../route.ts";
import { beginWork } from "../working.ts";
import { Action, finished } from "./action.tsx";
import { withCode } from "./states.tsx";

const SHOWN_MS = 10_000;
const LONGEST_SUBJECT = 60;

/** What the results of writes say of themselves. */
interface Written {
  batch?: string | null;
  outcome?: string;
  changed?: boolean;
  unchanged?: boolean;
}

export interface Outcome {
  text: string;
  tone?: "warn" | "bad";
  /** By default, the undoing of the batch that the result names. Null offers none. */
  undo?: (() => Promise<unknown>) | null;
}

const notice = new Cell<Outcome | undefined>(undefined);
const dismiss = (): void => notice.set(undefined);

/** Where the keyboard was before it went to the notice. */
let cameFrom: Element | null = null;
let focused: Outcome | undefined;

// A notice belongs to its view and its sign-in, and a refusal to the very place where it was met.
let noticedView = route.value.view;
route.listen(({ view }) => {
  if (view !== noticedView) dismiss();
  noticedView = view;
});
addEventListener("hashchange", () => notice.value?.tone === "bad" && dismiss());
token.listen(dismiss);

/** The start of a text, by which a notice names what it is about. */
export function excerpt(text: string): string {
  const characters = [
    ...text
      .trim()
      .slice(0, LONGEST_SUBJECT * 4)
      .replace(/\s+/g, " "),
  ];
  return characters.slice(0, LONGEST_SUBJECT).join("") + (characters.length > LONGEST_SUBJECT ? "…" : "");
}

export function sayUnchanged(): void {
  notice.set({ text: t("Nothing changed: it was so already.") });
}

/** Puts a new notice's Undo one press of Tab away. The result says whether there is one. */
export function focusNotice(): boolean {
  const shown = notice.value?.undo && notice.value !== focused && document.querySelector<HTMLElement>(".notice");
  focused = notice.value;
  if (!shown) return false;
  if (!shown.contains(document.activeElement)) cameFrom = document.activeElement;
  shown.focus({ preventScroll: true });
  return true;
}

finished.listen(focusNotice);

function regainFocus(): void {
  const home = cameFrom?.isConnected && cameFrom !== document.body ? cameFrom : document.querySelector("main");
  (home as HTMLElement).focus({ preventScroll: true });
}

function leaveNotice(): void {
  dismiss();
  regainFocus();
}

/** Does a write, says how it went, and waits for the view to show it. The result is its failure, if it failed. */
export async function act<Result extends object>(
  work: Promise<Result>,
  done: string | ((result: Result) => Outcome),
): Promise<Failure | undefined> {
  const shown = beginWork();
  dismiss();
  try {
    const result = await work;
    const { batch, outcome, changed, unchanged } = result as Written;
    const byBatch = batch ? () => undo({ batch }) : null;
    if (outcome === "queued") notice.set({ text: t("Queued for the server that keeps the vault."), tone: "warn" });
    else if (typeof done !== "string") notice.set({ undo: byBatch, ...done(result) });
    else if (outcome === "unchanged" || changed === false || unchanged) sayUnchanged();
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

/** With a `subject`, the notice names it and offers to undo this in turn. */
export function undo(input: InputOf<"undo">, subject?: string): Promise<unknown> {
  return act(call("undo", input), (result) => {
    const outcome = undoOutcome(result);
    return subject
      ? { ...outcome, text: t("“{subject}”: {outcome}", { subject, outcome: outcome.text }) }
      : { ...outcome, undo: null };
  });
}

/** A text field keeps the key for its own undo. */
function undoByKey(event: KeyboardEvent): void {
  const isTyping = (event.target as Element).closest("textarea, input:not([type=checkbox])");
  if (event.key !== "z" || !(event.ctrlKey || event.metaKey) || event.shiftKey || isTyping) return;
  void notice.value?.undo?.();
}
addEventListener("keydown", undoByKey);

/** One that needs an answer stays until it is dismissed, or the next write. */
export function Notice(): JSX.Element {
  const shown = useCell(notice);
  useEffect(() => {
    const timer = shown && !shown.tone && !shown.undo ? setTimeout(dismiss, SHOWN_MS) : undefined;
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div role="status" class="notices">
      {shown && (
        <p class={`notice ${shown.tone ?? ""}`} tabIndex={-1}>
          <span>{withCode(shown.text)}</span>
          {shown.undo && <Action run={() => shown.undo!().then(regainFocus)}>{t("Undo")}</Action>}
          <button type="button" class="quiet" aria-label={t("Dismiss")} onClick={leaveNotice}>
            ✕
          </button>
        </p>
      )}
    </div>
  );
}
