import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, type Failure, type OutputOf } from "../../api.ts";
import { useDraft } from "../../drafts.ts";
import { say, t, word } from "../../language.ts";
import { act } from "../../parts/notice.tsx";

interface SettingProps {
  label: string;
  setting: OutputOf<"config">["settings"][number];
  /** For a list of fixed names. */
  choices?: string[];
}

/** Adds a name where it stands among the choices, and leaves an order set in the file as it is. */
function toggled(chosen: string[], name: string, choices: string[]): string[] {
  if (chosen.includes(name)) return chosen.filter((other) => other !== name);
  const at = chosen.findIndex((other) => choices.indexOf(other) > choices.indexOf(name));
  return chosen.toSpliced(at < 0 ? chosen.length : at, 0, name);
}

function store(key: string, value: unknown): Promise<OutputOf<"config">> {
  return call("config", value === "" || value === null ? { key, unset: true } : { key, value });
}

/** It leaves a setting alone that someone has changed again since. */
function undoSetting({ key, value }: SettingProps["setting"], earlier: unknown): Promise<unknown> {
  const undoing = call("config", { key }).then(async ({ settings: [now] }) => {
    const stands = JSON.stringify(now!.value) === JSON.stringify(value);
    if (stands) await store(key, earlier);
    return { stands };
  });
  return act(undoing, ({ stands }) =>
    stands ? { text: t("Undone.") } : { text: t("Nothing was undone: it has been changed again since."), tone: "warn" },
  );
}

/** Saved as soon as it is changed. Text that the server refuses stays in its field, with the reason. */
export function Setting({ label, setting, choices }: SettingProps): JSX.Element {
  const { key, variable } = setting;
  const [typed, setTyped] = useDraft<string>(`setting ${key}`);
  const [pending, setPending] = useState<unknown>();
  const [failure, setFailure] = useState<Failure>();
  const value = typed ?? pending ?? setting.value;
  const save = async (next: unknown): Promise<void> => {
    setPending(next);
    const failed = await act(store(key, next), ({ settings: [saved] }) => ({
      text: t("Saved “{name}”.", { name: label }),
      undo: () => undoSetting(saved!, setting.value),
    }));
    setFailure(failed);
    setPending((latest: unknown) => (latest === next ? undefined : latest));
    if (!failed) setTyped(undefined);
  };
  const name = (
    <span class="grow">
      {label}
      <code class="muted">{variable ? t("Set by the variable {variable}", { variable }) : key}</code>
    </span>
  );
  if (choices) {
    const chosen = value as string[];
    return (
      <fieldset class="setting" disabled={Boolean(variable)}>
        <legend>{name}</legend>
        {choices.map((choice) => (
          <label key={choice} class="chip">
            <input
              type="checkbox"
              checked={chosen.includes(choice)}
              onChange={() => save(toggled(chosen, choice, choices))}
            />
            {word(key === "library.tiers" ? `${choice}_tier` : choice)}
          </label>
        ))}
      </fieldset>
    );
  }
  return (
    <label class="setting" for={key}>
      {name}
      {typeof setting.value === "boolean" ? (
        <input
          id={key}
          type="checkbox"
          class="switch"
          disabled={Boolean(variable)}
          checked={value === true}
          onChange={() => save(!value)}
        />
      ) : (
        <input
          id={key}
          class={typeof setting.value === "number" ? "number" : "text"}
          disabled={Boolean(variable)}
          value={String(value ?? "")}
          aria-invalid={Boolean(failure)}
          onInput={(event) => setTyped(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && !event.isComposing && event.currentTarget.blur()}
          onBlur={() =>
            typed?.trim() === String(setting.value ?? "")
              ? setTyped(undefined)
              : typed === undefined || save(typed.trim())
          }
        />
      )}
      {typed !== undefined && pending === undefined && (
        <span class={failure ? "whole small refusal bad" : "whole small muted"}>
          {failure ? say(failure.message) : t("Not saved yet.")}
        </span>
      )}
    </label>
  );
}
