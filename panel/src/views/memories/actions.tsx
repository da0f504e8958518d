import type { JSX } from "preact";
import type { Attribution } from "#server/memory/memories/fields";
import { type Call, call, type InputOf, type OutputOf } from "../../api.ts";
import { setDraft } from "../../drafts.ts";
import { say, t } from "../../language.ts";
import { Action } from "../../parts/action.tsx";
import { Editor } from "../../parts/editor.tsx";
import { act } from "../../parts/notice.tsx";
import { href, setParams } from "../../route.ts";
import { useAccess } from "../../session.ts";
import { CATEGORIES } from "./item.tsx";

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

async function correct(call: Call, memory: Attribution, text: string): Promise<object> {
  const { id, project, category, time } = memory;
  const kind = memory.kind === "diary" || memory.kind === "reflection" ? memory.kind : "note";
  const saved = await call("remember", { text, kind, category, time, supersedes: [id], global: project === null });
  setParams({ id: saved.id });
  return saved;
}

async function purge(call: Call, id: string): Promise<OutputOf<"forget">> {
  const result = await call("forget", { id: [id], purge: true });
  setDraft(id, undefined);
  setParams({ id: undefined });
  return result;
}

export function MemoryActions({ memory }: { memory: Attribution }): JSX.Element | null {
  const { canWrite, isOwner } = useAccess();
  const { id, state, pinned, kind, topic, category } = memory;
  const [on, isActive] = [[id], state === "active"];
  if (!canWrite) return null;
  return (
    <div class="row">
      {isActive && kind === "page" && (
        <a class="button" href={href("pages", { page: id })}>
          {t("Open the page")}
        </a>
      )}
      <Editor
        name={id}
        label={t("Correct")}
        isOffered={isActive && kind !== "page"}
        on={on}
        fields={{ text: { label: t("The corrected text. The old one stays in its history."), rows: 8 } }}
        begin={async () => ({ text: await wholeText(id) })}
        save={({ text }, call) => act(correct(call, memory, text), t("Corrected."))}
      />
      <Editor
        name={`${id} filing`}
        label={t("Refile")}
        isOffered={isActive && kind !== "page"}
        on={on}
        fields={{
          project: { label: t("Project"), names: "project", isOptional: true },
          topic: { label: t("Topic"), names: "topic" },
          category: { label: t("Category"), choices: CATEGORIES },
        }}
        begin={() => ({ project: memory.project ?? "", topic, category })}
        save={(_values, call, changed) =>
          act(call("revise", { id, ...changed, global: changed.project === "" } as InputOf<"revise">), t("Saved."))
        }
      />
      {isActive && (
        <Action
          on={on}
          run={(call) =>
            act(
              call("revise", { id, pinned: !pinned }),
              pinned ? t("Unpinned.") : t("Pinned: it is now in every wake-up."),
            )
          }
        >
          {pinned ? t("Unpin") : t("Pin")}
        </Action>
      )}
      {isActive && (
        <Action on={on} run={(call) => act(call("forget", { id: [id] }), t("Forgotten."))}>
          {t("Forget")}
        </Action>
      )}
      {(state === "forgotten" || state === "withdrawn") && (
        <Action on={on} run={(call) => act(call("revise", { id, recover: true }), t("Restored."))}>
          {t("Restore")}
        </Action>
      )}
      {isOwner && (
        <Action
          kind="danger"
          on={on}
          question={t("Erase this memory, and all that was derived from it, for good?")}
          run={(call) =>
            act(purge(call, id), ({ backups, warning = "" }) => ({
              text: [t("Purged."), backups.length > 0 && t("Backups may still hold it."), say(warning)]
                .filter(Boolean)
                .join(" "),
              undo: null,
            }))
          }
        >
          {t("Purge")}
        </Action>
      )}
    </div>
  );
}
