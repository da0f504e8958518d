import type { JSX } from "preact";
import { type OutputOf, useCall } from "../../api.ts";
import { day, number, t, word } from "../../language.ts";
import { Card, More, Place } from "../../parts/basics.tsx";
import { useLimit } from "../../parts/fields.tsx";
import { Loaded } from "../../parts/states.tsx";
import { hrefWith } from "../../route.ts";
import { EntryActions } from "./entry.tsx";

type Item = OutputOf<"library_review">["items"][number];

/** Few, since the lessons and the library stand below them. */
const STEP = 3;
const MOST = 500;

function Side({ entry, isDisputed }: { entry: Item["rivals"][number]; isDisputed: boolean }): JSX.Element {
  const { id, speaker, time, before, text } = entry.source;
  return (
    <div class="pair side-by-side">
      <div class="stack">
        <p>{entry.text}</p>
        <EntryActions entry={entry} place="review" isDisputed={isDisputed} />
      </div>
      <a class="said" href={hrefWith({ id })}>
        {before && <span class="verbatim small">{before}</span>}
        <strong>
          {speaker ?? word("note")} · {day(time)}
        </strong>
        <span class="verbatim">{text}</span>
      </a>
    </div>
  );
}

/** The entries that are held or in conflict, each beside its source. It is absent when there are none. */
export function Review({ project }: { project: string | undefined }): JSX.Element {
  const { limit, more } = useLimit(STEP, "reviewed");
  return (
    <Loaded reading={useCall("library_review", { project, limit: Math.min(limit, MOST) })}>
      {({ items, total }) =>
        total > 0 && (
          <Card title={t("To review")} aside={<span class="muted">{number(total)}</span>}>
            <ul class="rows">
              {items.map((item) => (
                <li key={item.id}>
                  <p class="meta">
                    <span class={item.reason === "conflict" ? "badge bad" : "badge warn"}>{word(item.reason)}</span>
                    <Place project={item.project} />
                  </p>
                  {[item, ...item.rivals].map((entry) => (
                    <Side key={entry.id} entry={entry} isDisputed={item.reason === "conflict"} />
                  ))}
                </li>
              ))}
            </ul>
            {total > limit && limit < MOST && <More more={more} />}
          </Card>
        )
      }
    </Loaded>
  );
}
