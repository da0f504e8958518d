import type { JSX } from "preact";
import { type Call, type OutputOf, useCall } from "../../api.ts";
import { day, t } from "../../language.ts";
import { Action } from "../../parts/action.tsx";
import { Badge, Card, When } from "../../parts/basics.tsx";
import { act, type Outcome, undo } from "../../parts/notice.tsx";
import { Empty, Loaded, Warning } from "../../parts/states.tsx";
import { showWaiting } from "./waiting.tsx";

function Folder({
  folder,
  project,
  encrypted,
  last_sync,
  waiting,
  error,
  replicas,
  hidden = [],
}: OutputOf<"replicas">["folders"][number]): JSX.Element {
  const others = replicas.filter(({ self }) => !self);
  return (
    <li>
      <p class="row spread">
        <strong class="grow">{folder}</strong>
        <Badge name={error ? "failing" : "ok"} />
      </p>
      <p class="meta">
        <span>{project ?? t("All")}</span>
        <Badge name={encrypted ? "encrypted" : "plain"} />
        <span>
          {t("Last sync")} {last_sync ? <When time={last_sync} /> : t("never")}
        </span>
        {waiting > 0 && <span>{t("Files still arriving: {n}", { n: waiting })}</span>}
      </p>
      {error && <Warning text={error} />}
      {hidden.map(({ batch, records, time }) => (
        <p key={batch} class="banner warn row spread">
          {t("Records of yours that a teammate hid on {day}: {n}", { day: day(time), n: records })}
          <Action on={[batch]} run={() => undo({ batch })}>
            {t("Undo")}
          </Action>
        </p>
      ))}
      <p class="row spread">
        <span>{replicas.find(({ self }) => self)?.name}</span>
        <span class="badge info">{t("This replica")}</span>
      </p>
      {others.length === 0 && <p class="muted small">{t("No other replica has been heard from.")}</p>}
      {others.map(({ id, name, last_heard }) => (
        <p key={id} class="row spread">
          <span title={id}>{name}</span>
          <span class="meta">
            {t("Last heard from")} <When time={last_heard} />
          </span>
        </p>
      ))}
    </li>
  );
}

export function Replicas(): JSX.Element {
  const reading = useCall("replicas", {});
  const open = useCall("conflicts", { limit: 0 }).data?.total ?? 0;
  // A sync counts only the conflicts that it met itself.
  const sync = async (call: Call): Promise<Outcome> => {
    const { sent, received } = await call("sync", {});
    const { total } = await call("conflicts", { limit: 0 });
    return { text: t("Sent: {sent} · Received: {received} · Open conflicts: {total}", { sent, received, total }) };
  };
  const syncNow = <Action run={(call) => act(sync(call), (outcome) => outcome)}>{t("Sync now")}</Action>;
  return (
    <Card title={t("Sync")} aside={reading.data?.folders.length ? syncNow : undefined}>
      {open > 0 && (
        <p class="banner warn row spread">
          {t("Open conflicts: {n}", { n: open })}
          <button type="button" onClick={showWaiting}>
            {t("Compare the texts")}
          </button>
        </p>
      )}
      <Loaded reading={reading}>
        {({ folders }) =>
          folders.length === 0 ? (
            <Empty command="haima sync FOLDER">{t("Nothing is synced. Name a folder that your machines share:")}</Empty>
          ) : (
            <ul class="rows">
              {folders.map((state) => (
                <Folder key={state.folder} {...state} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}
