import type { JSX } from "preact";
import type { Attribution } from "#server/memory/memories/fields";
import { type Call, call, type InputOf, type OutputOf } from "../../api.ts";
import { setDraft } from "../../drafts.ts";
import { say, t } from "../../language.ts";
import { Action } from "../../parts/action.tsx";
import { Editor } from "../../parts/editor.tsx";
import { act, excerpt, type Outcome } from "../../parts/notice.tsx";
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

function correct(call: Call, memory: Attribution, text: string): Promise<OutputOf<"remember">> {
  const { id, project, category, time } = memory;
  const kind = memory.kind === "diary" || memory.kind === "reflection" ? memory.kind : "note";
  return call("remember", { text, kind, category, time, supersedes: [id], global: project === null });
}

function open<Saved extends { id: string }>(saved: Saved): Saved {
  setParams({ id: saved.id });
  return saved;
}

/** Moves the drawer on to the version that stands, so that its text shows above the person's own. */
async function openCurrent(id: string): Promise<string> {
  const current = (await call("memory_history", { id, around: 0 })).current ?? id;
  setParams({ id: current });
  return current;
}

/** It goes on to the first memory that may still hold the text. */
async function purge(call: Call, id: string): Promise<OutputOf<"forget">> {
  const result = await call("forget", { id: [id], purge: true });
  setDraft(id, undefined);
  setParams({ id: result.corrections?.[0] ?? result.echoes?.[0] });
  return result;
}

/** It names every copy that the purge did not reach. */
function purgeOutcome(purged: OutputOf<"forget">): Outcome {
  const { backups, files = [], copies = [], corrections = [], echoes = [], warning = "" } = purged;
  const kept = [
    ...files.map((path) => t("The file {path} still holds the text.", { path })),
    ...backups.map((path) => t("The backup {path} may still hold it.", { path })),
    ...copies.map(({ path, command }) =>
      command
        ? t("{path} holds it until you run `{command}`.", { path, command })
        : t("The copy at {path} may still hold it.", { path }),
    ),
    corrections.length > 0 && t("Its later corrections stay: {n}.", { n: corrections.length }),
    echoes.length > 0 && t("Replies that repeat it stay: {n}.", { n: echoes.length }),
    corrections.length + echoes.length > 0 && t("The first of them is shown now."),
    say(warning),
  ].filter(Boolean);
  return { text: [t("Purged."), ...kept].join(" "), tone: kept.length > 0 ? "warn" : undefined, undo: null };
}

function restoreOutcome({ state }: Attribution, subject: { text: string }): Outcome {
  if (state === "active") return { text: t("Restored “{text}”.", subject) };
  return { text: t("“{text}” is back in the history. A later version is the current one.", subject), tone: "warn" };
}

/** Settles a conflict between corrections in favour of this one. */
export function KeepVersion({ id, text }: { id: string; text: string }): JSX.Element {
  const keep = async (call: Call): Promise<object> => call("remember", { text: await wholeText(id), supersedes: [id] });
  return (
    <Action on={[id]} run={(call) => act(keep(call), () => ({ text: t("Kept “{text}”.", { text: excerpt(text) }) }))}>
      {t("Keep this one")}
    </Action>
  );
}

interface MemoryActionsProps {
  memory: Attribution;
  /** Some of its text, to name it by. */
  text: string;
  /** No version of it stands. */
  isRestorable: boolean;
}

export function MemoryActions({ memory, text, isRestorable }: MemoryActionsProps): JSX.Element | null {
  const { canWrite, isOwner } = useAccess();
  const { id, state, pinned, kind, topic, category } = memory;
  const [on, isActive, subject] = [[id], state === "active", { text: excerpt(text) }];
  const pinning = pinned
    ? t("Unpinned “{text}”.", subject)
    : t("Pinned “{text}”: it is now in every wake-up.", subject);
  if (!canWrite) return null;
  return (
    <div class="row">
      {isActive && kind === "page" && (
        <a class="button" href={href("pages", { page: id })}>
          {t("Open the page")}
        </a>
      )}
      {memory.conflicts_with && <KeepVersion id={id} text={text} />}
      <Editor
        name={id}
        label={t("Correct")}
        isOffered={isActive && kind !== "page" && kind !== "step"}
        on={on}
        fields={{ text: { label: t("The corrected text. The old one stays in its history."), rows: 8 } }}
        begin={async () => ({ text: await wholeText(id) })}
        save={(typed, call) =>
          act(correct(call, memory, typed.text).then(open), t("Corrected to “{text}”.", { text: excerpt(typed.text) }))
        }
        successor={() => openCurrent(id)}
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
          act(
            call("revise", { id, ...changed, global: changed.project === "" } as InputOf<"revise">),
            t("Refiled “{text}”.", subject),
          )
        }
        successor={async () => `${await openCurrent(id)} filing`}
      />
      {isActive && (
        <Action on={on} run={(call) => act(call("revise", { id, pinned: !pinned }), pinning)}>
          {pinned ? t("Unpin") : t("Pin")}
        </Action>
      )}
      {isActive && (
        <Action on={on} run={(call) => act(call("forget", { id: [id] }), t("Forgot “{text}”.", subject))}>
          {t("Forget")}
        </Action>
      )}
      {(isRestorable || state === "forgotten" || state === "withdrawn") && (
        <Action
          on={on}
          run={(call) => act(call("revise", { id, recover: true }), (now) => restoreOutcome(now, subject))}
        >
          {t("Restore")}
        </Action>
      )}
      {isOwner && (
        <Action
          kind="danger"
          on={on}
          question={t("Erase this memory, its earlier versions and all that was derived from it, for good?")}
          run={(call) => act(purge(call, id), purgeOutcome)}
        >
          {t("Purge")}
        </Action>
      )}
    </div>
  );
}
