import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type OutputOf, useCall } from "../../api.ts";
import { day, number, t, today } from "../../language.ts";
import { Badge, Card, Pager } from "../../parts/basics.tsx";
import { LiveInput, StoredFilter } from "../../parts/fields.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { hrefWith, useParams } from "../../route.ts";
import { Graph } from "./graph.tsx";

const DAY_MS = 86_400_000;
const PAGE = 30;
const MOST_DRAWN = 200;
const SUGGESTED = 7;

interface Subject {
  entity: string;
  project: string | undefined;
}

function Neighbourhood({ entity, project }: Subject): JSX.Element {
  const [daysBack, setDaysBack] = useState(0);
  const earliest = useCall("facts", { entity, project, view: "timeline", limit: MOST_DRAWN }).data?.facts ?? [];
  const dates = earliest.flatMap((fact) => [fact.valid_from ?? fact.recorded_at, fact.valid_to ?? fact.recorded_at]);
  const span = Math.ceil((Date.now() - Math.min(Date.now(), ...dates.map(Date.parse))) / DAY_MS) + 1;
  const date = new Date(today() - daysBack * DAY_MS).toISOString().slice(0, 10);
  const label = daysBack === 0 ? t("Today") : day(date);
  const slider = (
    <label class="slider">
      <span class="muted">{t("As of")}</span>
      <input
        type="range"
        min={-span}
        max="0"
        value={-daysBack}
        aria-valuetext={label}
        onInput={(event) => setDaysBack(-event.currentTarget.valueAsNumber)}
      />
      <strong>{label}</strong>
    </label>
  );
  return (
    <Card title={t("Graph")} aside={slider}>
      <Loaded
        reading={useCall("facts", { entity, project, as_of: daysBack ? date : undefined, hops: 2, limit: MOST_DRAWN })}
      >
        {(found) => <Graph entity={found.entity ?? entity} facts={found.facts} />}
      </Loaded>
    </Card>
  );
}

function Entry({ fact }: { fact: OutputOf<"facts">["facts"][number] }): JSX.Element {
  const { subject, predicate, object, valid_from, valid_to, current, agent, memory, source } = fact;
  return (
    <li>
      <span class="period">
        {valid_from ? day(valid_from) : "…"} – {valid_to ? day(valid_to) : "…"}
      </span>
      <span class="row spread">
        <span>
          <a href={hrefWith({ entity: subject })}>{subject}</a> <span class="muted">{predicate}</span>{" "}
          <a href={hrefWith({ entity: object })}>{object}</a>
        </span>
        <span class="meta">
          <span>{agent}</span>
          {memory ? <a href={hrefWith({ id: memory })}>{t("Source")}</a> : source && <span>{source}</span>}
          {current && <Badge name="current" />}
        </span>
      </span>
    </li>
  );
}

function Timeline({ entity, project }: Subject): JSX.Element {
  const [offset, setOffset] = useState(0);
  return (
    <Card title={t("Timeline")}>
      <Loaded reading={useCall("facts", { entity, project, view: "timeline", limit: PAGE, offset })}>
        {({ facts, next_offset }) => (
          <>
            {facts.length === 0 && <Empty>{t("Nothing is known by that name. Pick one of the entities above.")}</Empty>}
            <ol class="timeline wide">
              {facts.map((fact) => (
                <Entry key={fact.id} fact={fact} />
              ))}
            </ol>
            <Pager offset={offset} size={PAGE} next={next_offset} go={setOffset} />
          </>
        )}
      </Loaded>
    </Card>
  );
}

export function Facts(): JSX.Element {
  const { entity: asked, project } = useParams();
  const reading = useCall("facts", { view: "stats", project });
  const top = reading.data?.stats?.top_entities.slice(0, SUGGESTED) ?? [];
  const entity = asked?.trim() || top[0]?.name;
  return (
    <>
      <search class="filters">
        <LiveInput name="entity" label={t("A person, project or thing")} class="grow" />
        <StoredFilter name="project" label={t("Project")} />
      </search>
      <Loaded reading={reading}>
        {({ stats }) =>
          stats?.facts ? (
            <p class="row">
              {top.map(({ name, count }) => (
                <a key={name} class="chip" href={hrefWith({ entity: name })} aria-current={name === entity}>
                  <span class="clip">{name}</span> <span class="muted">{number(count)}</span>
                </a>
              ))}
              <span class="muted small">
                {t("Facts: {facts} · Entities: {entities}", { facts: stats.facts, entities: stats.entities })}
              </span>
            </p>
          ) : (
            <Empty command="haima kg add api uses PostgreSQL">
              {t("No facts yet. Agents and sleep record them, and so can you:")}
            </Empty>
          )
        }
      </Loaded>
      {entity && <Neighbourhood entity={entity} project={project} />}
      {entity && <Timeline key={`${entity} ${project}`} entity={entity} project={project} />}
    </>
  );
}
