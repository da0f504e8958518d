import type { JSX } from "preact";
import { type OutputOf, useCall } from "../../api.ts";
import { t } from "../../language.ts";
import { Action } from "../../parts/action.tsx";
import { Card, More } from "../../parts/basics.tsx";
import { Editor } from "../../parts/editor.tsx";
import { DateFilter, LiveInput, StoredFilter, useLimit } from "../../parts/fields.tsx";
import { act, type Outcome } from "../../parts/notice.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { setParams, useParams } from "../../route.ts";
import { useAccess } from "../../session.ts";
import { entityHref, FactList, partFields, periodFields } from "./fact.tsx";
import { Graph } from "./graph.tsx";

const MOST_DRAWN = 500;
const SUGGESTED = 8;

function Merging({ entity, merged = [] }: { entity: string; merged?: string[] }): JSX.Element {
  const { canWrite, isLimited } = useAccess();
  const mayMerge = canWrite && !isLimited;
  return (
    <div class="row">
      {merged.map((name) => (
        <span key={name} class="row">
          <span class="muted">{t("Also called {name}", { name })}</span>
          {mayMerge && (
            <Action
              run={(call) =>
                act(
                  call("record_fact", { action: "unmerge", subject: name }),
                  t("{name} is its own entity again.", { name }),
                )
              }
            >
              {t("Separate")}
            </Action>
          )}
        </span>
      ))}
      <Editor
        name={`entity ${entity}`}
        label={t("Rename or merge")}
        isOffered={mayMerge}
        fields={{ name: { label: t("Its right name, or the entity that it is the same as"), names: "entity" } }}
        begin={() => ({ name: "" })}
        save={({ name }, call) =>
          act(
            call("record_fact", { action: "merge", subject: entity, object: name }),
            t("{entity} now goes by {name}.", { entity, name }),
          )
        }
      />
    </div>
  );
}

function additionOutcome({ changed, facts: [added], conflicts }: OutputOf<"record_fact">): Outcome {
  if (!changed) return { text: t("Nothing changed: it was so already."), undo: null };
  const done = t("Added “{fact}”.", { fact: `${added!.subject} ${added!.predicate} ${added!.object}` });
  const rivals = conflicts.filter(({ outcome }) => outcome === "unresolved").map(({ object }) => object);
  if (rivals.length === 0) return { text: done };
  return {
    text: `${done} ${t("It conflicts with {values}. End or retract the wrong one.", { values: rivals.join(", ") })}`,
    tone: "warn",
  };
}

function NewFact(): JSX.Element {
  const { entity = "", project = "" } = useParams();
  const show = (added: OutputOf<"record_fact">): OutputOf<"record_fact"> => {
    setParams({ entity: added.facts[0]!.subject, offset: undefined });
    return added;
  };
  return (
    <div class="row">
      <Editor
        name="new fact"
        label={t("Add a fact")}
        isOffered={useAccess().canWrite}
        fields={{
          ...partFields(),
          ...periodFields(),
          project: { label: t("Project"), names: "project", isOptional: true },
        }}
        begin={() => ({ subject: entity, predicate: "", object: "", from: "", to: "", project })}
        save={(values, call) => act(call("record_fact", values).then(show), additionOutcome)}
      />
    </div>
  );
}

function Entity({ entity }: { entity: string }): JSX.Element {
  const { project, on } = useParams();
  const around = useCall("facts", { entity, project, as_of: on, hops: 2, review: true, limit: MOST_DRAWN });
  return (
    <>
      <Card title={t("Graph")}>
        <Loaded reading={around}>
          {(found) => (
            <>
              <Graph entity={found.entity ?? entity} facts={found.facts} />
              <Merging entity={found.entity ?? entity} merged={found.merged} />
            </>
          )}
        </Loaded>
      </Card>
      <Card title={t("Timeline")}>
        <FactList query={{ entity, project }} />
      </Card>
    </>
  );
}

export function Facts(): JSX.Element {
  const { entity: typed = "", project } = useParams();
  const text = typed.trim() || undefined;
  const { limit, more } = useLimit(SUGGESTED);
  const stats = useCall("facts", { view: "stats", project }).data?.stats;
  return (
    <>
      <search class="filters">
        <LiveInput name="entity" label={t("A person, project or thing")} class="grow" />
        <StoredFilter name="project" label={t("Project")} />
        <DateFilter name="on" label={t("As of")} />
      </search>
      <NewFact />
      <Loaded reading={useCall("names", { of: "entity", text, project, limit })}>
        {({ names, total }) => {
          if (!names[0] && text) return <Empty>{t("Nothing is known by that name.")}</Empty>;
          if (!names[0]) {
            return (
              <Empty command="haima kg add api uses PostgreSQL">
                {t("No facts yet. Agents and sleep record them, and so can you:")}
              </Empty>
            );
          }
          return (
            <>
              <div class="row names">
                {names.map(({ name }, at) => (
                  <a key={name} class="chip" href={entityHref(name)} aria-current={at === 0}>
                    <span class="clip">{name}</span>
                  </a>
                ))}
                {total > limit && <More more={more} />}
                <span class="muted small">
                  {stats &&
                    t("Facts: {facts} · Entities: {entities}", { facts: stats.facts, entities: stats.entities })}
                </span>
              </div>
              <Entity entity={names[0].name} />
            </>
          );
        }}
      </Loaded>
    </>
  );
}
