import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, type Failure, setToken, signedOutBecause } from "../api.ts";
import { useCell } from "../cell.ts";
import { t } from "../language.ts";
import { Brand, Preferences } from "../parts/preferences.tsx";
import { Problem, Warning } from "../parts/states.tsx";

export function SignIn(): JSX.Element {
  const [secret, setSecret] = useState("");
  const [failure, setFailure] = useState<Failure>();
  const reason = useCell(signedOutBecause);
  const submit = (event: Event): void => {
    event.preventDefault();
    call("whoami", {}, { as: secret }).then(
      () => setToken(secret),
      (refusal: Failure) =>
        // The server's next step is for programs.
        setFailure(
          refusal.code === "UNAUTHENTICATED"
            ? { ...refusal, next: t("Check it, or ask an owner for another.") }
            : refusal,
        ),
    );
  };
  return (
    <main class="sign-in">
      <form class="card stack" onSubmit={submit}>
        <Brand />
        <h1>{t("Sign in")}</h1>
        {reason && !failure && <Warning text={reason} />}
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
