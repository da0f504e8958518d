import type { JSX } from "preact";
import { type OutputOf, useCall } from "../../api.ts";
import { t } from "../../language.ts";
import { Action } from "../../parts/action.tsx";
import { Editor } from "../../parts/editor.tsx";
import { act, excerpt } from "../../parts/notice.tsx";
import { Loaded } from "../../parts/states.tsx";
import { route, setParams } from "../../route.ts";
import { useAccess } from "../../session.ts";

export type Entry = OutputOf<"library">["entries"][number];

interface EntryActionsProps {
  entry: Entry;
  /** An entry may be on screen in several places, each with an editor of its own. */
  place: "notes" | "review" | "drawer" | "waiting";
  isDisputed?: boolean;
}

export function EntryActions({ entry, place, isDisputed }: EntryActionsProps): JSX.Element | null {
  const { id, text, state } = entry;
  const subject = { text: excerpt(text) };
  const keepOpen = (edited: Entry): Entry => {
    if (route.value.params.id === id) setParams({ id: edited.id });
    return edited;
  };
  if (!useAccess().isOwner) return null;
  return (
    <div class="row actions">
      {(state !== "indexed" || isDisputed) && (
        <Action
          on={[id]}
          run={(call) => act(call("review_entry", { id, action: "approve" }), t("Kept “{text}”.", subject))}
        >
          {t("Keep")}
        </Action>
      )}
      <Editor
        name={`${id} ${place}`}
        label={t("Edit")}
        on={[id]}
        fields={{ text: { label: t("In your own words"), rows: 2 } }}
        begin={() => ({ text })}
        save={(typed, call) =>
          act(
            call("review_entry", { id, action: "edit", ...typed }).then(keepOpen),
            t("Corrected to “{text}”.", { text: excerpt(typed.text) }),
          )
        }
      />
      <Action
        on={[id]}
        run={(call) => act(call("review_entry", { id, action: "remove" }), t("Dropped “{text}”.", subject))}
      >
        {t("Drop")}
      </Action>
    </div>
  );
}

/** For the drawer, which knows only the id. */
export function ActionsOfEntry({ id }: { id: string }): JSX.Element {
  return (
    <Loaded reading={useCall("library_entry", { id })}>
      {({ entry }) => entry && <EntryActions entry={entry} place="drawer" />}
    </Loaded>
  );
}
