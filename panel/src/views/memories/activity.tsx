import type { JSX } from "preact";
import { type OutputOf, useCall } from "../../api.ts";
import { t, word } from "../../language.ts";
import { Action } from "../../parts/action.tsx";
import { Badge, Pager, When } from "../../parts/basics.tsx";
import { DateFilter, StoredFilter, usePaging } from "../../parts/fields.tsx";
import { excerpt, undo } from "../../parts/notice.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { hrefWith, useParams } from "../../route.ts";
import { useAccess } from "../../session.ts";

const PAGE = 25;

function NoBatches(): JSX.Element {
  const { agent, since } = useParams();
  const { isOwner } = useAccess();
  if (since || (agent && isOwner)) return <Empty>{t("Nothing matches.")}</Empty>;
  if (!isOwner) return <Empty>{t("None yet.")}</Empty>;
  return <Empty command="haima remember …">{t("Nothing has been written. Store a first note:")}</Empty>;
}

function Batches({ items }: Pick<OutputOf<"browse">, "items">): JSX.Element {
  const { canWrite } = useAccess();
  const { data } = useCall("batch_previews", { batches: items.map(({ name }) => name!) });
  if (items.length === 0) return <NoBatches />;
  return (
    <ul class="card rows">
      {items.map(({ name, time, count = 0, details = {} }) => {
        const preview = data?.previews.find(({ batch }) => batch === name);
        return (
          <li key={name} class="row batch">
            <div class="grow">
              <p class="meta">
                <strong>{String(details.agent)}</strong>
                <span class="badge">{word(String(details.operation))}</span>
                <When time={time!} />
                {count > 1 && <span>{t("Changes: {n}", { n: count })}</span>}
              </p>
              <p class="clip">{preview && <a href={hrefWith({ id: preview.id })}>{preview.text}</a>}</p>
            </div>
            {details.undone ? (
              <Badge name="undone" />
            ) : (
              canWrite &&
              details.reversible !== false && (
                <Action
                  on={[name!]}
                  run={() => undo({ batch: name! }, preview ? excerpt(preview.text) : word(String(details.operation)))}
                >
                  {t("Undo")}
                </Action>
              )
            )}
          </li>
        );
      })}
    </ul>
  );
}

export function Activity(): JSX.Element {
  const { agent, since } = useParams();
  const { isOwner } = useAccess();
  const paging = usePaging(PAGE);
  return (
    <>
      <div class="filters">
        {isOwner && <StoredFilter name="agent" label={t("Agent")} />}
        <DateFilter name="since" label={t("From")} />
        {agent && isOwner && (
          <Action
            kind="danger"
            question={t("Undo every batch of {agent} that these filters list?", { agent })}
            run={() => undo({ agent, since }, agent)}
          >
            {t("Undo all of these")}
          </Action>
        )}
      </div>
      {!isOwner && <p class="banner">{t("Only your own writes are listed. An owner sees those of every agent.")}</p>}
      <Loaded reading={useCall("browse", { view: "batches", agent, since, limit: PAGE, offset: paging.offset })}>
        {({ items, next_offset }) => (
          <>
            <Batches items={items} />
            <Pager {...paging} next={next_offset} />
          </>
        )}
      </Loaded>
    </>
  );
}
