import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Check } from "#server/model/check";
import { type OutputOf, post, type Reading, useCall } from "../api.ts";
import { number, t, word } from "../language.ts";
import { Badge, Card, Figure, Pager, shortName, When } from "../parts/basics.tsx";
import { Chart } from "../parts/chart.tsx";
import { Action } from "../parts/notice.tsx";
import { Empty, Loaded, withCode } from "../parts/states.tsx";
import { href } from "../route.ts";
import { useAccess } from "../session.ts";

const ROWS = 6;

function Ranking({ by, isolated = [] }: { by: "project" | "agent"; isolated?: string[] }): JSX.Element {
  const [offset, setOffset] = useState(0);
  const link = (name: string): JSX.Element => (
    <a class="clip" href={href("search", { [by]: name })} title={name}>
      {shortName(name)}
    </a>
  );
  return (
    <Loaded reading={useCall("browse", { view: `${by}s`, limit: ROWS, offset })}>
      {({ items, next_offset }) => (
        <>
          {items.length + isolated.length === 0 && <Empty>{t("None yet.")}</Empty>}
          <ul class="ranking">
            {items.map(({ name, count = 0 }) => (
              <li key={name}>
                {name === null ? <span class="muted">{t("Global")}</span> : link(name)}
                <span class="meter">
                  <span style={{ width: `${(count / (items[0]!.count || 1)) * 100}%` }} />
                </span>
                <span>{number(count)}</span>
              </li>
            ))}
            {isolated.map((name) => (
              <li key={name}>
                {link(name)}
                <Badge name="isolated" />
              </li>
            ))}
          </ul>
          <Pager offset={offset} size={ROWS} next={next_offset} go={setOffset} />
        </>
      )}
    </Loaded>
  );
}

function Hosts({ hosts }: Pick<OutputOf<"overview">, "hosts">): JSX.Element {
  if (hosts.length === 0) {
    return <Empty command="haima setup claude-code">{t("No host is connected on this machine. Connect one:")}</Empty>;
  }
  return (
    <ul class="rows">
      {hosts.map(({ host, agents, capture }) => (
        <li key={host}>
          <p class="row spread">
            <strong>{host}</strong>
            <Badge name={capture?.failing ? "failing" : capture?.stale ? "stale" : "ok"} />
          </p>
          <p class="meta">
            {agents.length > 0 && <span>{t("As {agent}", { agent: agents.join(", ") })}</span>}
            {!capture && <span>{t("Tools only, with no capture")}</span>}
            {capture && (
              <span>
                {t("Last capture")} {capture.last_success ? <When time={capture.last_success} /> : t("never")}
              </span>
            )}
          </p>
          {capture?.last_error && (
            <p class="muted small">
              {t("Last error")} <When time={capture.last_error_time!} />: {capture.last_error}
            </p>
          )}
        </li>
      ))}
    </ul>
  );
}

/** On request, since it reads the whole store and calls each configured model. */
function Doctor(): JSX.Element {
  const [reading, setReading] = useState<Reading<{ checks: Check[] }>>();
  const examine = (): Promise<void> => {
    setReading({ isLoading: true });
    return post<{ checks: Check[] }>("doctor", {}).then(
      (data) => setReading({ data, isLoading: false }),
      (failure) => setReading({ failure, isLoading: false }),
    );
  };
  return (
    <Card title={t("Doctor")} aside={<Action run={examine}>{t("Run checks")}</Action>}>
      {!reading && <Empty>{t("Tests the store, its index, the models and each host's configuration.")}</Empty>}
      {reading && (
        <Loaded reading={reading}>
          {({ checks }) => (
            <ul class="rows">
              {checks.map(({ name, ok, detail, fix }) => (
                <li key={name}>
                  <p class="row spread">
                    <strong>{word(name)}</strong>
                    <Badge name={ok ? "ok" : "failed"} />
                  </p>
                  <p class="muted small">{withCode(`${detail} ${fix ?? ""}`)}</p>
                </li>
              ))}
            </ul>
          )}
        </Loaded>
      )}
    </Card>
  );
}

function Summary({ memories, projects, store, health, problems, backlog }: OutputOf<"status">): JSX.Element {
  const waiting = Object.entries(backlog).filter(([, count]) => count > 0);
  return (
    <>
      <div class="figures">
        <Figure label={t("Memories")}>{memories}</Figure>
        <Figure label={t("Projects")}>{projects}</Figure>
        <Figure label={store.engine === "sqlite" ? "SQLite" : "PostgreSQL"}>
          {Math.max(0.1, store.bytes / 2 ** 20).toFixed(1)} MB
        </Figure>
        <Figure label={t("Health")}>{health === "ok" ? t("Good") : t("Degraded")}</Figure>
      </div>
      {problems.map((problem) => (
        <p key={problem} class="banner warn">
          {withCode(problem)}
        </p>
      ))}
      {waiting.map(([kind, n]) => (
        <p key={kind} class="banner">
          {t("{n} waiting: {kind}", { n, kind: word(kind) })}
        </p>
      ))}
      {memories === 0 && <Empty command="haima mine ~/notes">{t("Nothing is stored yet. Read in a folder:")}</Empty>}
    </>
  );
}

export function Overview(): JSX.Element {
  const { isOwner } = useAccess();
  const overview = useCall("overview", {});
  return (
    <>
      <Loaded reading={useCall("status", {})}>{(status) => <Summary {...status} />}</Loaded>
      {overview.data?.jobs
        .filter(({ error }) => error)
        .map(({ name, error }) => (
          <p key={name} class="banner bad">
            <strong>{t("The background job {name} failed.", { name })}</strong> {error}
          </p>
        ))}
      <Card title={t("Growth")}>
        <Loaded reading={overview}>
          {({ growth }) => (
            <Chart series={[t("Added")]} days={growth.map(({ day, added }) => ({ day, values: [added] }))} />
          )}
        </Loaded>
      </Card>
      <div class="pair">
        <Card title={t("Projects")}>
          <Ranking by="project" isolated={overview.data?.isolated} />
        </Card>
        <Card title={t("Agents")}>
          <Ranking by="agent" />
        </Card>
        {isOwner && (
          <Card title={t("Hosts and plugins")}>{overview.data && <Hosts hosts={overview.data.hosts} />}</Card>
        )}
        {isOwner && <Doctor />}
      </div>
    </>
  );
}
