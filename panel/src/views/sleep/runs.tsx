import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type OutputOf, useCall } from "../../api.ts";
import { moment, number, t, word } from "../../language.ts";
import { Badge } from "../../parts/basics.tsx";
import { Action, undo } from "../../parts/notice.tsx";
import { Loaded } from "../../parts/states.tsx";
import { hrefWith } from "../../route.ts";
import { useAccess } from "../../session.ts";

type PastRun = OutputOf<"sleep_status">["runs"][number];

function Line({ labels, text, id }: { labels: string[]; text: string | null; id: string | null }): JSX.Element {
  return (
    <li class="small">
      {labels.map((label) => [<Badge key={label} name={label} />, " "])}
      {text && id && <a href={hrefWith({ id })}>{text}</a>}
    </li>
  );
}

function Changes({ id }: { id: string }): JSX.Element {
  return (
    <Loaded reading={useCall("sleep_run", { id })}>
      {({ changed, verdicts, skipped }) => (
        <ul class="changes">
          {changed.map(({ kind, action, target, text }) => (
            <Line key={target + action} labels={[action, kind]} text={text} id={target} />
          ))}
          {verdicts
            .filter(({ accepted }) => !accepted)
            .map(({ reason, source, text }) => (
              <Line key={source + reason} labels={["rejected", reason]} text={text} id={source} />
            ))}
          {skipped.map((reason) => (
            <li key={reason} class="muted small">
              {reason}
            </li>
          ))}
        </ul>
      )}
    </Loaded>
  );
}

export function Run({
  run: { id, started, trigger, deep, state, counts, changes, undone },
}: {
  run: PastRun;
}): JSX.Element {
  const { isOwner } = useAccess();
  const [isOpen, setOpen] = useState(false);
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
        {isOwner && changes > 0 && !undone && <Action run={() => undo({ batch: id })}>{t("Undo")}</Action>}
      </div>
      <p class="meta">
        {Object.entries(counts).map(
          ([name, count]) =>
            count > 0 && (
              <span key={name}>
                {word(name === "read" ? "messages_read" : name)} {number(count)}
              </span>
            ),
        )}
      </p>
      <details onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary class="small">{t("Changes: {n}", { n: changes })}</summary>
        {isOpen && <Changes id={id} />}
      </details>
    </li>
  );
}
