import type { JSX } from "preact";
import { type Call, type OutputOf, call as plainCall, useCall } from "../../api.ts";
import { t } from "../../language.ts";
import { Action } from "../../parts/action.tsx";
import { Editor } from "../../parts/editor.tsx";
import { act } from "../../parts/notice.tsx";
import { Loaded } from "../../parts/states.tsx";
import { setParams } from "../../route.ts";
import { useAccess } from "../../session.ts";

export type Entry = OutputOf<"library">["entries"][number];

/** Facts outlive the entry, so those from the same words are brought up for the person to judge. */
async function drop(call: Call, { id, sources }: Entry): Promise<{ batch: string; facts: number }> {
  const { batch } = await call("review_entry", { id, action: "remove" });
  const memories = sources.map((source) => source.id).slice(0, 100);
  const { facts } = await plainCall("facts", { memories });
  if (facts.length > 0) setParams({ drawn: memories.join(" "), facts: undefined });
  return { batch, facts: facts.length };
}

export function EntryActions({ entry, isDisputed }: { entry: Entry; isDisputed?: boolean }): JSX.Element | null {
  const { id, text, state } = entry;
  if (!useAccess().isOwner) return null;
  const dropped = ({ facts }: { facts: number }): { text: string } => ({
    text: `${t("Dropped “{text}”.", { text })} ${facts > 0 ? t("Facts drawn from the same words still hold: {n}.", { n: facts }) : ""}`,
  });
  return (
    <div class="row actions">
      {(state !== "indexed" || isDisputed) && (
        <Action
          on={[id]}
          run={(call) => act(call("review_entry", { id, action: "approve" }), t("Kept “{text}”.", { text }))}
        >
          {t("Keep")}
        </Action>
      )}
      <Editor
        name={id}
        label={t("Edit")}
        on={[id]}
        fields={{ text: { label: t("In your own words"), rows: 2 } }}
        begin={() => ({ text })}
        save={(values, call) => act(call("review_entry", { id, action: "edit", ...values }), t("Corrected."))}
      />
      <Action on={[id]} run={(call) => act(drop(call, entry), dropped)}>
        {t("Drop")}
      </Action>
    </div>
  );
}

/** For the drawer, which knows only the id. */
export function ActionsOfEntry({ id, project }: { id: string; project: string | undefined }): JSX.Element {
  return (
    <Loaded reading={useCall("library", { project })}>
      {({ entries }) => entries.map((entry) => entry.id === id && <EntryActions key={id} entry={entry} />)}
    </Loaded>
  );
}
