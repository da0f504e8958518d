import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Attribution } from "#server/operations/fields";
import { call, type OutputOf } from "../../api.ts";
import { t } from "../../language.ts";
import { Action, act } from "../../parts/notice.tsx";
import { href, setParams } from "../../route.ts";
import { useAccess } from "../../session.ts";

/** A correction replaces all of a memory, so it must start from all of it. */
async function wholeText(id: string): Promise<string> {
  let text = "";
  for (let offset: number | null = 0; offset !== null; ) {
    const page: OutputOf<"get"> = await call("get", { id, offset, budget: 20_000 });
    text += page.text;
    offset = page.next_offset;
  }
  return text;
}

function Correction({
  memory,
  original,
  close,
}: {
  memory: Attribution;
  original: string;
  close(): void;
}): JSX.Element {
  const [text, setText] = useState(original);
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => field.current?.focus(), []);
  const save = async (): Promise<object> => {
    const { id, project, category, time } = memory;
    const kind = memory.kind === "diary" || memory.kind === "reflection" ? memory.kind : "note";
    const saved = await call("remember", { text, kind, category, time, supersedes: [id], global: project === null });
    setParams({ id: saved.id });
    return saved;
  };
  return (
    <div class="stack">
      <label class="field">
        {t("The corrected text. The old one stays in its history.")}
        <textarea
          ref={field}
          rows={8}
          value={text}
          data-unsaved={text !== original}
          onInput={(event) => setText(event.currentTarget.value)}
        />
      </label>
      <p class="row">
        <Action kind="primary" run={() => act(save(), t("Corrected."))}>
          {t("Save")}
        </Action>
        <button type="button" onClick={close}>
          {t("Cancel")}
        </button>
      </p>
    </div>
  );
}

export function MemoryActions({ memory }: { memory: Attribution }): JSX.Element | null {
  const { canWrite, isOwner } = useAccess();
  const [original, setOriginal] = useState<string>();
  const { id, state, pinned, kind } = memory;
  if (!canWrite) return null;
  if (original !== undefined)
    return <Correction memory={memory} original={original} close={() => setOriginal(undefined)} />;
  const purge = async (): Promise<void> => {
    const purging = call("forget", { id: [id], purge: true });
    const result = await purging.catch(() => undefined);
    if (result) setParams({ id: undefined });
    const backups = result?.backups.length ? t("Backups may still hold it.") : "";
    await act(
      purging.then(() => ({})),
      [t("Purged."), backups, result?.warning].filter(Boolean).join(" "),
    );
  };
  const isActive = state === "active";
  return (
    <p class="row">
      {isActive && kind === "page" && (
        <a class="button" href={href("pages", { page: id })}>
          {t("Open the page")}
        </a>
      )}
      {isActive && kind !== "page" && <Action run={() => wholeText(id).then(setOriginal)}>{t("Correct")}</Action>}
      {isActive && (
        <Action
          run={() =>
            act(
              call("revise", { id, pinned: !pinned }),
              pinned ? t("Unpinned.") : t("Pinned: it is now in every wake-up."),
            )
          }
        >
          {pinned ? t("Unpin") : t("Pin")}
        </Action>
      )}
      {isActive && <Action run={() => act(call("forget", { id: [id] }), t("Forgotten."))}>{t("Forget")}</Action>}
      {(state === "forgotten" || state === "withdrawn") && (
        <Action run={() => act(call("revise", { id, recover: true }), t("Restored."))}>{t("Restore")}</Action>
      )}
      {isOwner && (
        <Action
          kind="danger"
          run={purge}
          question={t("Erase this memory, and all that was derived from it, for good?")}
        >
          {t("Purge")}
        </Action>
      )}
    </p>
  );
}
