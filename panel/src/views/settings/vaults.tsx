import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, type OutputOf, useCall } from "../../api.ts";
import { useDraft } from "../../drafts.ts";
import { say, t } from "../../language.ts";
import { Action } from "../../parts/action.tsx";
import { act, focusNotice, type Outcome } from "../../parts/notice.tsx";
import { Loaded, Warning } from "../../parts/states.tsx";

function attachOutcome({ vault, read, problems, already }: OutputOf<"attach_vault">): Outcome {
  const done = already
    ? t("{name} was attached already.", { name: vault })
    : t("Attached {name}. Notes read: {n}.", { name: vault, n: read });
  return {
    text: [done, ...problems.slice(0, 3).map((each) => `${each.path}: ${say(each.message)}`)].join(" "),
    tone: problems.length > 0 ? "warn" : undefined,
    undo: already ? null : () => detach(vault),
  };
}

function detach(name: string): Promise<unknown> {
  return act(call("detach_vault", { name }), t("Detached {name}.", { name }));
}

export function Vaults(): JSX.Element {
  const [{ path, name } = { path: "", name: "" }, setDraft] = useDraft<{ path: string; name: string }>("new vault");
  const [isBusy, setBusy] = useState(false);
  const attach = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (isBusy) return;
    setBusy(true);
    const failed = await act(
      call("attach_vault", { path: path.trim(), name: name.trim() || undefined }),
      attachOutcome,
    );
    setBusy(false);
    if (!failed) setDraft(undefined);
    focusNotice();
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
                    run={() => detach(name)}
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
          <input required value={path} onInput={(event) => setDraft({ name, path: event.currentTarget.value })} />
        </label>
        <label class="field">
          {t("Its name, if not the folder's")}
          <input value={name} onInput={(event) => setDraft({ path, name: event.currentTarget.value })} />
        </label>
        <button type="submit" aria-disabled={isBusy} data-busy={isBusy}>
          {t("Attach")}
        </button>
      </form>
    </>
  );
}
