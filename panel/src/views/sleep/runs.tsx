import type { JSX } from "preact";
import { type OutputOf, useCall } from "../../api.ts";
import { moment, number, say, t, word } from "../../language.ts";
import { Action } from "../../parts/action.tsx";
import { Badge, Pager } from "../../parts/basics.tsx";
import { usePaging } from "../../parts/fields.tsx";
import { undo } from "../../parts/notice.tsx";
import { Loaded } from "../../parts/states.tsx";
import { hrefWith, setParams, useParams } from "../../route.ts";
import { useAccess } from "../../session.ts";

type PastRun = OutputOf<"sleep_status">["runs"][number];

/** As the server pages them. */
const PAGE = 200;

export function countsOf(counts: PastRun["counts"]): string[] {
  return Object.entries(counts).flatMap(([name, count]) =>
    count > 0 ? `${word(name === "read" ? "messages_read" : name)} ${number(count)}` : [],
  );
}

function Line({ labels, text, id }: { labels: string[]; text: string | null; id: string | null }): JSX.Element {
  return (
    <li class="small">
      {labels.map((label) => [<Badge key={label} name={label} />, " "])}
      {text && id && <a href={hrefWith({ id })}>{text}</a>}
    </li>
  );
}

function Changes({ id }: { id: string }): JSX.Element {
  const paging = usePaging(PAGE, "changes");
  return (
    <Loaded reading={useCall("sleep_run", { id, offset: paging.offset })}>
      {({ changed, verdicts, next_offset }) => (
        <>
          <ul class="changes">
            {changed.map(({ kind, action, target, text }) => (
              <Line key={target + action} labels={[action, kind]} text={text} id={target} />
            ))}
            {verdicts
              .filter(({ accepted }) => !accepted)
              .map(({ reason, source, text }) => (
                <Line key={source + reason} labels={["rejected", reason]} text={text} id={source} />
              ))}
          </ul>
          <Pager {...paging} next={next_offset} />
        </>
      )}
    </Loaded>
  );
}

export function Run({
  run: { id, started, trigger, deep, state, counts, changes, undone, skipped },
}: {
  run: PastRun;
}): JSX.Element {
  const { isOwner } = useAccess();
  const isOpen = useParams().run === id;
  const toggle = (open: boolean): unknown =>
    open !== isOpen && setParams({ run: open ? id : undefined, changes: undefined });
  return (
    <li>
      <div class="row spread">
        <p class="meta grow">
          <strong>{moment(started)}</strong>
          <span>
            {deep ? t("Deep sleep") : t("Distillation")} · {word(trigger)}
          </span>
          <Badge name={undone ? "undone" : state} />
        </p>
        {isOwner && changes > 0 && !undone && (
          <Action on={[id]} run={() => undo({ batch: id }, moment(started))}>
            {t("Undo")}
          </Action>
        )}
      </div>
      <p class="meta">
        {countsOf(counts).map((count) => (
          <span key={count}>{count}</span>
        ))}
      </p>
      {skipped.map((reason) => (
        <p key={reason} class="muted small">
          {say(reason)}
        </p>
      ))}
      <details open={isOpen} onToggle={(event) => toggle(event.currentTarget.open)}>
        <summary class="small">{t("Changes: {n}", { n: changes })}</summary>
        {isOpen && <Changes id={id} />}
      </details>
    </li>
  );
}
