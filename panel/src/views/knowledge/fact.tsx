import type { JSX } from "preact";
import { type Call, type InputOf, type OutputOf, useCall } from "../../api.ts";
import { day, isoDay, t } from "../../language.ts";
import { Action } from "../../parts/action.tsx";
import { Badge, Pager, Place } from "../../parts/basics.tsx";
import { Editor, type Field } from "../../parts/editor.tsx";
import { usePaging } from "../../parts/fields.tsx";
import { act } from "../../parts/notice.tsx";
import { Loaded } from "../../parts/states.tsx";
import { href, hrefWith, route } from "../../route.ts";
import { useAccess } from "../../session.ts";

export type Fact = OutputOf<"facts">["facts"][number];

const PAGE = 30;
const SURE = 0.8;

/** Keeps the date and project of the facts' view, if that is open. */
export function entityHref(entity: string): string {
  const { view, params } = route.value;
  return href("facts", { ...(view === "facts" && { project: params.project, on: params.on }), entity });
}

export function partFields(): Record<"subject" | "predicate" | "object", Field> {
  return {
    subject: { label: t("Subject"), names: "entity" },
    predicate: { label: t("Predicate") },
    object: { label: t("Value"), names: "entity" },
  };
}

export function periodFields(): Record<"from" | "to", Field> {
  return {
    from: { label: t("First day"), isDate: true, isOptional: true },
    to: { label: t("Last day"), isDate: true, isOptional: true },
  };
}

function Corrections({ fact }: { fact: Fact }): JSX.Element {
  const { id, subject, predicate, object, current, valid_from, valid_to } = fact;
  const values = { fact: `${subject} ${predicate} ${object}` };
  const run = (action: "invalidate" | "retract", done: string) => (call: Call) =>
    act(call("record_fact", { action, id }), done);
  return (
    <div class="row actions">
      <Editor
        name={id}
        label={t("Replace")}
        on={[id]}
        fields={{
          ...partFields(),
          since: { label: t("Changed on (empty if it was never true)"), isDate: true, isOptional: true },
        }}
        begin={() => ({ subject, predicate, object, since: "" })}
        save={(parts, call) => act(call("correct_fact", { id, ...parts }), t("Replaced “{fact}”.", values))}
      />
      <Editor
        name={`${id} dates`}
        label={t("Correct the dates")}
        on={[id]}
        fields={periodFields()}
        begin={() => ({ from: valid_from ? isoDay(valid_from) : "", to: valid_to ? isoDay(valid_to) : "" })}
        save={(_values, call, changed) => {
          const dates = Object.fromEntries(Object.entries(changed).map(([bound, date]) => [bound, date || null]));
          return act(call("correct_fact", { id, ...dates }), t("Corrected the dates of “{fact}”.", values));
        }}
      />
      {current && (
        <Action on={[id]} run={run("invalidate", t("“{fact}” no longer holds.", values))}>
          {t("End")}
        </Action>
      )}
      <Action on={[id]} run={run("retract", t("Retracted “{fact}”.", values))}>
        {t("Retract")}
      </Action>
    </div>
  );
}

function Source({ fact: { memory, source } }: { fact: Fact }): JSX.Element {
  return (
    <>
      {memory && <a href={hrefWith({ id: memory })}>{t("Source")}</a>}
      {source && /^https?:\/\/\S+$/i.test(source) ? (
        <a href={source} target="_blank" rel="noreferrer">
          {source}
        </a>
      ) : (
        source !== memory && <span>{source}</span>
      )}
    </>
  );
}

function Row({ fact }: { fact: Fact }): JSX.Element {
  const { id, subject, predicate, object, valid_from, valid_to, current, agent, project, confidence } = fact;
  const { canWrite } = useAccess();
  return (
    <li>
      <span class="period">
        {valid_from ? day(valid_from) : "…"} – {valid_to ? day(valid_to) : "…"}
      </span>
      <div class="row spread">
        <div class="grow">
          <p>
            <a href={entityHref(subject)}>{subject}</a> <span class="muted">{predicate}</span>{" "}
            <a href={entityHref(object)}>{object}</a>
          </p>
          <p class="meta">
            {current && <Badge name="current" />}
            {fact.conflicts_with && <Badge name="conflict" />}
            {confidence < SURE && (
              <span class="badge warn">{t("unsure: {n}%", { n: Math.round(confidence * 100) })}</span>
            )}
            <Place project={project} />
            <span>{agent}</span>
            <Source fact={fact} />
            <code>{id}</code>
          </p>
        </div>
        {canWrite && <Corrections fact={fact} />}
      </div>
    </li>
  );
}

interface FactListProps {
  query: InputOf<"facts">;
  /** Shown above the facts, when there are any. */
  title?: string;
}

/** Facts in order of time, each with the means to put it right. */
export function FactList({ query, title }: FactListProps): JSX.Element {
  const paging = usePaging(PAGE, query.entity ? "offset" : "facts");
  return (
    <Loaded
      reading={useCall("facts", { ...query, view: "timeline", review: true, limit: PAGE, offset: paging.offset })}
    >
      {({ facts, next_offset }) => (
        <>
          {facts.length > 0 && title && <p class="subheading">{title}</p>}
          {facts.length > 0 && (
            <ol class="timeline wide">
              {facts.map((fact) => (
                <Row key={fact.id} fact={fact} />
              ))}
            </ol>
          )}
          <Pager {...paging} next={next_offset} />
        </>
      )}
    </Loaded>
  );
}
