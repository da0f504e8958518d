import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, useCall } from "../../api.ts";
import { useDraft } from "../../drafts.ts";
import { say, t } from "../../language.ts";
import { Action } from "../../parts/action.tsx";
import { act } from "../../parts/notice.tsx";
import { Loaded, Warning } from "../../parts/states.tsx";

export function Vaults(): JSX.Element {
  const [path = "", setPath] = useDraft<string>("vault");
  const [isBusy, setBusy] = useState(false);
  const attach = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (isBusy) return;
    setBusy(true);
    const failed = await act(call("attach_vault", { path: path.trim() }), ({ vault, read, problems }) => ({
      text: [
        t("Attached {name}. Notes read: {n}.", { name: vault, n: read }),
        ...problems.slice(0, 3).map((each) => `${each.path}: ${say(each.message)}`),
      ].join(" "),
      tone: problems.length > 0 ? "warn" : undefined,
      undo: () => act(call("detach_vault", { name: vault }), t("Detached.")),
    }));
    setBusy(false);
    if (!failed) setPath(undefined);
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
                  {warnings.length > 0 && <Warning text={warnings.join(" ")} />}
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
          {t("Another vault's folder, on the server's machine")}
          <input required value={path} onInput={(event) => setPath(event.currentTarget.value)} />
        </label>
        <button type="submit" aria-disabled={isBusy} data-busy={isBusy}>
          {t("Attach")}
        </button>
      </form>
    </>
  );
}
