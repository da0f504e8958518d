import type { JSX } from "preact";
import { call, type OutputOf, useCall } from "../../api.ts";
import { useDraft } from "../../drafts.ts";
import { type Message, t } from "../../language.ts";
import { Action } from "../../parts/action.tsx";
import { Card } from "../../parts/basics.tsx";
import { act, type Outcome, sayUnchanged } from "../../parts/notice.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { useAccess } from "../../session.ts";
import { Setting } from "./setting.tsx";
import { Access } from "./tokens.tsx";
import { Vaults } from "./vaults.tsx";

/** Those that people tune most. The file below holds the rest. */
const GROUPS: [title: Message, labels: Record<string, Message>][] = [
  [
    "Injection",
    {
      "wake_up.layers": "What wake-up holds",
      "library.tiers": "Library pages in it",
      "wake_up.budget": "Most tokens in wake-up",
      "recall.budget": "Most tokens added to a prompt",
    },
  ],
  [
    "Thresholds",
    {
      "sleep.idle_minutes": "Idle minutes before distilling",
      "sleep.quiet_hours": "Quiet hours before deep sleep",
      "sleep.cron": "Nightly schedule",
      "sleep.daily_tokens": "Most tokens a day",
      "library.demote_after_days": "Days before an unused entry is demoted",
      "capture.every": "Messages between captures",
    },
  ],
  [
    "Switches",
    {
      "sleep.enabled": "Sleep by itself",
      "sleep.model": "Let sleep use the language model",
      "recall.enabled": "Hand over earlier work and lessons unasked",
      "capture.steps": "Keep the commands that agents run",
      "library.share_personas": "Share personas between projects",
    },
  ],
];

type File = OutputOf<"settings_file">;

/** Only what differs from `base` is written, so the changes that were made meanwhile stay. */
interface FileDraft {
  text: string;
  base: string;
  /** The person has been told that one of its settings was changed meanwhile too. */
  overwrite?: boolean;
}

function RawFile({ file }: { file: File }): JSX.Element {
  const [draft, setDraft] = useDraft<FileDraft>("config.yaml");
  const saved = ({ text }: File): Outcome => ({
    text: t("Saved “{name}”.", { name: "config.yaml" }),
    // A secret that was typed over is not here to write back.
    undo: file.text.includes("(hidden-")
      ? null
      : () => act(call("settings_file", { text: file.text || "\n", base: text }), t("Undone.")),
  });
  const save = async (): Promise<void> => {
    if (!draft) return sayUnchanged();
    const failed = await act(call("settings_file", { ...draft, text: draft.text || "\n" }), saved);
    if (!failed || failed.code === "CONFLICT") setDraft(failed && { ...draft, overwrite: true });
  };
  return (
    <Card title="config.yaml" aside={<span class="muted small clip">{file.path}</span>}>
      <label class="field">
        {t("Keys are hidden, and a placeholder keeps its key. Changes to server and models need a restart.")}
        <textarea
          class="code"
          rows={14}
          spellcheck={false}
          value={(draft ?? file).text}
          onInput={(event) => setDraft({ base: file.text, ...draft, text: event.currentTarget.value })}
        />
      </label>
      <p class="row">
        <Action kind="primary" run={save}>
          {t("Save")}
        </Action>
        <button type="button" disabled={!draft} onClick={() => setDraft(undefined)}>
          {t("Cancel")}
        </button>
      </p>
    </Card>
  );
}

function OwnSettings(): JSX.Element {
  const file = useCall("settings_file", {});
  const config = useCall("config", {});
  const fields = (labels: Record<string, Message>): JSX.Element[] =>
    Object.entries(labels).flatMap(([key, label]) => {
      const setting = config.data?.settings.find((each) => each.key === key);
      return setting && file.data ? (
        <Setting key={key} label={t(label)} setting={setting} choices={file.data.choices[key]} />
      ) : (
        []
      );
    });
  return (
    <>
      <Loaded reading={config}>
        {() => (
          <div class="pair">
            {GROUPS.map(([title, labels]) => (
              <Card key={title} title={t(title)}>
                {fields(labels)}
              </Card>
            ))}
            <Card title={t("Vaults")}>
              {fields({ "vault.path": "Folder of haima's own vault" })}
              <Vaults />
            </Card>
          </div>
        )}
      </Loaded>
      <Access />
      <Loaded reading={file}>{(data) => <RawFile file={data} />}</Loaded>
    </>
  );
}

export function Settings(): JSX.Element {
  if (useAccess().isOwner) return <OwnSettings />;
  return (
    <Empty command="haima panel">{t("Only an owner may see or change settings. On the server's machine, run:")}</Empty>
  );
}
