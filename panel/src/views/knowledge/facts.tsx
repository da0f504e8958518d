import type { JSX } from "preact";
import { useCall } from "../../api.ts";
import { t } from "../../language.ts";
import { Action } from "../../parts/action.tsx";
import { Card, More } from "../../parts/basics.tsx";
import { Editor } from "../../parts/editor.tsx";
import { DateFilter, LiveInput, StoredFilter, useLimit } from "../../parts/fields.tsx";
import { act } from "../../parts/notice.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { useParams } from "../../route.ts";
import { useAccess } from "../../session.ts";
import { entityHref, FactList } from "./fact.tsx";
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
