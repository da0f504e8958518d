import type { JSX } from "preact";
import { call, useCall } from "../../api.ts";
import { t, word } from "../../language.ts";
import { Badge, Pager, When } from "../../parts/basics.tsx";
import { DateFilter, StoredFilter, usePaging } from "../../parts/fields.tsx";
import { Action, act } from "../../parts/notice.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { useParams } from "../../route.ts";
import { useAccess } from "../../session.ts";

const PAGE = 25;

export function Activity(): JSX.Element {
  const { agent, since } = useParams();
  const { canWrite, isOwner } = useAccess();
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
            run={() => act(call("undo", { agent, since }), t("Undone."))}
          >
            {t("Undo all of these")}
          </Action>
        )}
      </div>
      <Loaded reading={useCall("browse", { view: "batches", agent, since, limit: PAGE, offset: paging.offset })}>
        {({ items, next_offset }) => (
          <>
            {items.length === 0 && (
              <Empty command="haima remember …">{t("Nothing has been written. Store a first note:")}</Empty>
            )}
            <ul class="card rows">
              {items.map(({ name, time, count = 0, details = {} }) => (
                <li key={name} class="row spread">
                  <span class="meta">
                    <strong>{String(details.agent)}</strong>
                    <span class="plain">{word(String(details.operation))}</span>
                    <span>{t("Changes: {n}", { n: count })}</span>
                    <When time={time!} />
                  </span>
                  {details.undone ? (
                    <Badge name="undone" />
                  ) : (
                    canWrite && (
                      <Action run={() => act(call("undo", { batch: name! }), t("Undone."))}>{t("Undo")}</Action>
                    )
                  )}
                </li>
              ))}
            </ul>
            <Pager {...paging} next={next_offset} />
          </>
        )}
      </Loaded>
    </>
  );
}
