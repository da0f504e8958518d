import type { JSX } from "preact";
import { useCell } from "../cell.ts";
import { chooseLanguage, LANGUAGES, type Language, language, t, word } from "../language.ts";
import mark from "../mark.svg";
import { THEMES, theme } from "../theme.ts";

export function Brand(): JSX.Element {
  return (
    <p class="brand">
      <img src={mark} alt="" width="30" height="30" />
      haima <span lang="zh-Hant">海馬</span>
    </p>
  );
}

export function Preferences(): JSX.Element {
  return (
    <div class="preferences">
      <select
        aria-label={t("Language")}
        value={language.value}
        onChange={(event) => {
          localStorage.setItem("haima.language", event.currentTarget.value);
          void chooseLanguage(event.currentTarget.value as Language);
        }}
      >
        {Object.entries(LANGUAGES).map(([tag, name]) => (
          <option key={tag} value={tag} lang={tag}>
            {name}
          </option>
        ))}
      </select>
      <select aria-label={t("Theme")} value={useCell(theme)} onChange={(event) => theme.set(event.currentTarget.value)}>
        {THEMES.map((name) => (
          <option key={name} value={name}>
            {word(name)}
          </option>
        ))}
      </select>
    </div>
  );
}
