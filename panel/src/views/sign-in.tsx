import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, type Failure, setToken } from "../api.ts";
import { t } from "../language.ts";
import { Brand, Preferences } from "../parts/preferences.tsx";
import { Problem } from "../parts/states.tsx";

export function SignIn(): JSX.Element {
  const [secret, setSecret] = useState("");
  const [failure, setFailure] = useState<Failure>();
  const submit = (event: Event): void => {
    event.preventDefault();
    call("whoami", {}, { as: secret }).then(() => setToken(secret), setFailure);
  };
  return (
    <main class="sign-in">
      <form class="card stack" onSubmit={submit}>
        <Brand />
        <h1>{t("Sign in")}</h1>
        <p class="muted">{t("Run haima panel in a terminal to come here signed in, or paste a token.")}</p>
        <label class="field">
          {t("Token")}
          <input
            type="password"
            required
            autocomplete="off"
            onInput={(event) => setSecret(event.currentTarget.value.trim())}
          />
        </label>
        {failure && <Problem failure={failure} />}
        <button type="submit" class="primary">
          {t("Sign in")}
        </button>
        <Preferences />
      </form>
    </main>
  );
}
