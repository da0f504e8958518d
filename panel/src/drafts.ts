import { token } from "./api.ts";
import { Cell, useCell } from "./cell.ts";

const KEY = "haima.drafts";
const AUTHOR = "typed by";

const drafts = new Cell<Record<string, unknown>>(JSON.parse(sessionStorage.getItem(KEY) ?? "{}"));

drafts.listen((all) => {
  try {
    sessionStorage.setItem(KEY, JSON.stringify(all));
  } catch {
    // Over the browser's quota, they last until a reload.
  }
});

export function setDraft(name: string, draft: unknown): void {
  drafts.set({ ...drafts.value, [name]: draft });
}

token.listen((secret) => secret || drafts.set({}));

/** What one agent typed is not shown to another who signs in after it. */
export function claimDrafts(agent: string): void {
  if (drafts.value[AUTHOR] !== agent) drafts.set({ [AUTHOR]: agent });
}

/** What was typed and not saved. It lasts as long as the tab, through Back and reloads. */
export function useDraft<Draft>(name: string): [Draft | undefined, (draft: Draft | undefined) => void] {
  return [useCell(drafts)[name] as Draft | undefined, (draft) => setDraft(name, draft)];
}
