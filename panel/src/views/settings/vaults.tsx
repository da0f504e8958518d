import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, useCall } from "../../api.ts";
import { t } from "../../language.ts";
import { Action, act } from "../../parts/notice.tsx";
import { Loaded } from "../../parts/states.tsx";

export function Vaults(): JSX.Element {
  const [path, setPath] = useState("");
  const attach = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (await act(call("attach_vault", { path }), t("Attached."))) setPath("");
  };
  return (
    <>
      <Loaded reading={useCall("vaults", {})}>
        {({ vaults }) => (
          <ul class="rows">
            {vaults.map(({ name, path: folder, pages, warnings }, at) => (
              <li key={name} class="row spread">
                <div class="grow">
                  <strong>{name}</strong>
                  <p class="meta">
                    <span>{folder}</span>
                    <span>{t("Pages: {n}", { n: pages })}</span>
                  </p>
                  {warnings.length > 0 && <p class="banner warn">{warnings.join(" ")}</p>}
                </div>
                {at > 0 && (
                  <Action
                    question={t("Take the pages of {name} out of search? Its files stay as they are.", { name })}
                    run={() => act(call("detach_vault", { name }), t("Detached."))}
                  >
                    {t("Detach")}
                  </Action>
                )}
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      <form class="filters" onSubmit={attach}>
        <label class="field grow">
          {t("Another vault's folder, inside the server's roots")}
          <input required value={path} onInput={(event) => setPath(event.currentTarget.value)} />
        </label>
        <button type="submit">{t("Attach")}</button>
      </form>
    </>
  );
}
