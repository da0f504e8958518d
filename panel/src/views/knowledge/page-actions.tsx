import type { JSX } from "preact";
import type { OutputOf } from "../../api.ts";
import { t } from "../../language.ts";
import { Action } from "../../parts/action.tsx";
import { Editor } from "../../parts/editor.tsx";
import { act, type Outcome } from "../../parts/notice.tsx";
import { route, setParams } from "../../route.ts";
import { useAccess } from "../../session.ts";

export type Page = OutputOf<"read_page">;

/** Keeps the address on a page whose name has changed. */
function follow<Edited extends { name: string; id: string | null }>(edited: Edited): Edited {
  if (route.value.view === "pages") setParams({ page: edited.id ? edited.name : undefined, anchor: undefined });
  return edited;
}

function renameOutcome(name: string, { name: to, outcome, unlinked = [] }: OutputOf<"move_page">): Outcome {
  if (outcome === "unchanged") return { text: t("Nothing changed: it was so already."), undo: null };
  const done = t("Renamed “{name}” to “{to}”.", { name, to });
  if (unlinked.length === 0) return { text: done };
  return {
    text: `${done} ${t("These pages are read-only, and keep the old link: {pages}", { pages: unlinked.join(", ") })}`,
    tone: "warn",
  };
}

export function PageActions({
  page: { name: page, text, tide, record, memory, writable },
}: {
  page: Page;
}): JSX.Element | null {
  const { isOwner, canWrite } = useAccess();
  const on = [record, memory.id];
  if (!canWrite) return null;
  if (!writable) return <p class="muted small">{t("Its vault is read-only here. Edit the file itself.")}</p>;
  return (
    <div class="row actions">
      {tide && (
        <Editor
          name={`${record} truth`}
          label={t("Correct the truth")}
          on={on}
          fields={{
            text: { label: t("Current truth"), rows: 6 },
            note: { label: t("Why it changed, for the timeline"), isOptional: true },
          }}
          begin={() => ({ text: tide.truth, note: "" })}
          save={(values, call) =>
            act(call("write_page", { page, mode: "truth", ...values }), t("Corrected “{name}”.", { name: page }))
          }
        />
      )}
      <Editor
        name={record}
        label={t("Edit")}
        isOffered={isOwner}
        on={on}
        fields={{ text: { label: "Markdown", rows: 16 } }}
        begin={() => ({ text })}
        save={(values, call) => act(call("correct_page", { page, ...values }), t("Saved “{name}”.", { name: page }))}
      />
      <Editor
        name={`${record} name`}
        label={t("Rename")}
        isOffered={isOwner}
        on={on}
        fields={{ to: { label: t("Its new name or path") } }}
        begin={() => ({ to: page })}
        save={({ to }, call) =>
          act(call("move_page", { page, to }).then(follow), (moved) => renameOutcome(page, moved))
        }
      />
      {isOwner && (
        <Action
          kind="danger"
          on={on}
          run={(call) => act(call("delete_page", { page }).then(follow), t("Deleted “{name}”.", { name: page }))}
        >
          {t("Delete")}
        </Action>
      )}
    </div>
  );
}
