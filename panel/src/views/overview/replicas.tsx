import type { JSX } from "preact";
import { type OutputOf, useCall } from "../../api.ts";
import { t } from "../../language.ts";
import { Action } from "../../parts/action.tsx";
import { Badge, Card, When } from "../../parts/basics.tsx";
import { act } from "../../parts/notice.tsx";
import { Empty, Loaded, Warning } from "../../parts/states.tsx";

function Folder({
  folder,
  project,
  encrypted,
  last_sync,
  waiting,
  error,
  replicas,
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
  const outcomeOf = ({ sent, received, conflicts }: OutputOf<"sync">): { text: string } => ({
    text: t("Sent: {sent} · Received: {received} · Conflicts: {conflicts}", { sent, received, conflicts }),
  });
  const syncNow = <Action run={(call) => act(call("sync", {}), outcomeOf)}>{t("Sync now")}</Action>;
  return (
    <Card title={t("Sync")} aside={reading.data?.folders.length ? syncNow : undefined}>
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
