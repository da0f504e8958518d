import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Check } from "#server/store/runtime/check";
import { type OutputOf, post, type Reading, useCall, useReading } from "../../api.ts";
import { number, say, t, word } from "../../language.ts";
import { Action } from "../../parts/action.tsx";
import { Badge, Card, Figure, Pager, shortName } from "../../parts/basics.tsx";
import { Chart } from "../../parts/chart.tsx";
import { usePaging } from "../../parts/fields.tsx";
import { Empty, Loaded, Warning, withCode } from "../../parts/states.tsx";
import { href } from "../../route.ts";
import { useAccess } from "../../session.ts";
import { Helping, Searches } from "./helping.tsx";
import { Hosts, stateOf } from "./hosts.tsx";
import { Replicas } from "./replicas.tsx";
import { Waiting } from "./waiting.tsx";

const ROWS = 6;

function Ranking({ by, isolated = [] }: { by: "project" | "agent"; isolated?: string[] }): JSX.Element {
  const { offset, go } = usePaging(ROWS, `${by}s`);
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
          <Pager offset={offset} size={ROWS} next={next_offset} go={go} />
        </>
      )}
    </Loaded>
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
                    <strong>{say(name)}</strong>
                    <Badge name={ok ? "ok" : "failed"} />
                  </p>
                  <p class="muted small">{withCode(`${say(detail)} ${say(fix ?? "")}`)}</p>
                </li>
              ))}
            </ul>
          )}
        </Loaded>
      )}
    </Card>
  );
}

function Summary({ status, health }: { status: OutputOf<"status">; health: string }): JSX.Element {
  const { memories, projects, store, backlog } = status;
  const waiting = Object.entries(backlog).filter(([, count]) => count > 0);
  return (
    <>
      <div class="figures">
        <Figure label={t("Memories")}>{memories}</Figure>
        <Figure label={t("Projects")}>{projects}</Figure>
        <Figure label={store.engine === "sqlite" ? "SQLite" : "PostgreSQL"}>
          {Math.max(0.1, store.bytes / 2 ** 20).toFixed(1)} MB
        </Figure>
        <Figure label={t("Health")}>{health}</Figure>
      </div>
      {waiting.map(([kind, n]) => (
        <p key={kind} class="banner">
          {t("{n} waiting: {kind}", { n, kind: word(kind) })}
        </p>
      ))}
    </>
  );
}

export function Overview(): JSX.Element {
  const { isOwner, isLimited } = useAccess();
  const seesHosts = isOwner && !isLimited;
  const overview = useCall("overview", {});
  const status = useCall("status", {});
  const checked = useReading<{ checks: Check[] }>("panel/hosts", seesHosts && {});
  const hosts =
    checked.data && overview.data?.hosts.map((host) => stateOf(host, checked.data!.checks, overview.data!.paused));
  const stopped = hosts?.filter(({ fixes }) => fixes.length > 0) ?? [];
  // Status only sends the person to doctor, whose own words stand above it here.
  const problems = status.data?.problems.filter(
    (problem) => !stopped.some(({ host }) => problem.includes(` ${host} `)),
  );
  const healthOf = ({ health }: OutputOf<"status">): string => {
    if (health !== "ok" || checked.data?.checks.some(({ ok }) => !ok) || overview.data?.jobs.some(({ error }) => error))
      return t("Degraded");
    if (!overview.data || (seesHosts && !hosts)) return "…";
    if (overview.data.paused) return t("Capture paused");
    return hosts?.some(({ state }) => state === "unused") ? t("Awaiting a host") : t("Good");
  };
  return (
    <>
      {stopped.map(({ host, advice }) => (
        <p key={host} class="banner bad">
          <strong>{host}</strong> {withCode(advice.join(" "))}
        </p>
      ))}
      {problems?.map((problem) => (
        <Warning key={problem} text={problem} />
      ))}
      {overview.data?.jobs
        .filter(({ error }) => error)
        .map(({ name, error }) => (
          <p key={name} class="banner bad">
            <strong>{t("The background job {name} failed.", { name })}</strong> {say(error!)}
          </p>
        ))}
      {status.data?.memories === 0 && (
        <Empty command="haima mine ~/notes">{t("Nothing is stored yet. Read in a folder:")}</Empty>
      )}
      <Loaded reading={status}>{({ usage }) => <Helping {...usage} />}</Loaded>
      <Waiting stopped={stopped} />
      {status.data && <Summary status={status.data} health={healthOf(status.data)} />}
      {status.data?.usage.enabled && <Searches {...status.data.usage} />}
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
        {seesHosts && (
          <Card title={t("Hosts and plugins")}>
            <Loaded reading={checked}>{() => hosts && <Hosts hosts={hosts} />}</Loaded>
          </Card>
        )}
        {seesHosts && <Doctor />}
        {seesHosts && <Replicas />}
      </div>
    </>
  );
}
