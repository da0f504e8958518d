import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { call, type OutputOf } from "../../api.ts";
import { t, word } from "../../language.ts";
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

/** Saved as soon as it is changed. A value that the server refuses goes back to the stored one. */
export function Setting({ label, setting, choices }: SettingProps): JSX.Element {
  const { key, variable } = setting;
  const [value, setValue] = useState(setting.value);
  useEffect(() => setValue(setting.value), [JSON.stringify(setting.value)]);
  const save = async (next: unknown): Promise<void> => {
    setValue(next);
    const saving = call("config", next === "" ? { key, unset: true } : { key, value: next });
    setValue((await act(saving, t("Saved."))) ? (await saving).settings[0]!.value : setting.value);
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
          onInput={(event) => setValue(event.currentTarget.value)}
          onChange={(event) => save(event.currentTarget.value.trim())}
        />
      )}
    </label>
  );
}
