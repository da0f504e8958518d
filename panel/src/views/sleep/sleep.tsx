import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { call, type OutputOf, revision, useCall } from "../../api.ts";
import { number, t, today, word } from "../../language.ts";
import { Badge, Card, Figure, Meter, Pager, shortName, When } from "../../parts/basics.tsx";
import { Chart } from "../../parts/chart.tsx";
import { Action, act } from "../../parts/notice.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { href } from "../../route.ts";
import { useAccess } from "../../session.ts";
import { Run } from "./runs.tsx";

type Status = OutputOf<"sleep_status">;

const PAGE = 8;
const DAYS = 30;
const DAY_MS = 86_400_000;
const REFRESH_MS = 15_000;

/** The server lists only the days on which something happened. */
function everyDay(
  days: Status["days"],
  valuesOf: (day?: Status["days"][number]) => number[],
): { day: string; values: number[] }[] {
  const last = Math.max(today(), ...days.map(({ day }) => Date.parse(day)));
  return Array.from({ length: DAYS }, (_, at) => {
    const day = new Date(last - (DAYS - 1 - at) * DAY_MS).toISOString().slice(0, 10);
    return { day, values: valuesOf(days.find((entry) => entry.day === day)) };
  });
}

function Summary({ enabled, running, last_error, model, tokens, next_night, days }: Status): JSX.Element {
  const spent = t("{spent} of {cap}", { spent: tokens.today, cap: tokens.cap });
  return (
    <>
      {last_error && <p class="banner bad">{last_error}</p>}
      <div class="figures words">
        <Figure label={t("Schedule")}>{word(running ? "running" : enabled ? "on" : "off")}</Figure>
        <Figure label={t("Next night")}>{enabled && next_night ? <When time={next_night} /> : "–"}</Figure>
        <Figure label={t("Model")}>{model ?? t("Rules alone")}</Figure>
        <Figure label={t("Tokens today")}>
          {spent}
          <Meter value={tokens.today} most={tokens.cap} label={spent} />
        </Figure>
      </div>
      <div class="pair">
        <Card title={t("Entries at the gate")}>
          <Chart
            series={[word("accepted"), word("rejected")]}
            days={everyDay(days, (day) => [day?.accepted ?? 0, day?.rejected ?? 0])}
          />
        </Card>
        <Card title={t("Token spend")}>
          <Chart series={[word("tokens")]} days={everyDay(days, (day) => [day?.tokens ?? 0])} />
        </Card>
      </div>
    </>
  );
}

function Conversation({
  id,
  title,
  project,
  agent,
  state,
  active,
  distil_at,
  attempts,
}: Status["conversations"][number]): JSX.Element {
  return (
    <li>
      <p class="row spread">
        <a class="clip grow" href={href("search", { chat: id })}>
          {title ?? id}
        </a>
        <Badge name={state} />
      </p>
      <p class="meta">
        <span>{[agent, project && shortName(project)].filter(Boolean).join(" · ")}</span>
        <span>
          {t("Last active")} <When time={active} />
        </span>
        <span>{distil_at ? [t("Due"), " ", <When key="due" time={distil_at} />] : t("Distilled")}</span>
        {attempts > 0 && <span>{`${t("Bad replies")} ${number(attempts)}`}</span>}
      </p>
    </li>
  );
}

function Paged({ list }: { list: "conversations" | "runs" }): JSX.Element {
  const [offset, setOffset] = useState(0);
  return (
    <Loaded reading={useCall("sleep_status", { limit: PAGE + 1, offset })}>
      {(status) => (
        <>
          {status[list].length === 0 && list === "runs" && (
            <Empty command="haima sleep">{t("There has been no sleep yet. Start one above, or:")}</Empty>
          )}
          {status[list].length === 0 && list === "conversations" && (
            <Empty command="haima setup claude-code">{t("Sleep has seen no conversation yet. Connect a host:")}</Empty>
          )}
          <ul class="rows">
            {list === "runs"
              ? status.runs.slice(0, PAGE).map((run) => <Run key={run.id} run={run} />)
              : status.conversations.slice(0, PAGE).map((each) => <Conversation key={each.id} {...each} />)}
          </ul>
          <Pager offset={offset} size={PAGE} next={status[list].length > PAGE ? offset + PAGE : null} go={setOffset} />
        </>
      )}
    </Loaded>
  );
}

function WholeStore(): JSX.Element {
  const { isOwner } = useAccess();
  useEffect(() => {
    const timer = setInterval(() => document.hidden || revision.set(revision.value + 1), REFRESH_MS);
    return () => clearInterval(timer);
  }, []);
  return (
    <>
      {isOwner && (
        <p class="corner">
          <Action kind="primary" run={() => act(call("sleep", {}), t("Sleep has finished."))}>
            {t("Sleep now")}
          </Action>
        </p>
      )}
      <Loaded reading={useCall("sleep_status", { limit: 1 })}>
        {(status) => (
          <>
            <Summary {...status} />
            <div class="pair">
              <Card title={t("Conversations")}>
                <Paged list="conversations" />
              </Card>
              <Card title={t("Runs")}>
                <Paged list="runs" />
              </Card>
            </div>
          </>
        )}
      </Loaded>
    </>
  );
}

export function Sleep(): JSX.Element {
  if (!useAccess().isLimited) return <WholeStore />;
  return (
    <Empty>
      {t("Sleep works on the whole store, and this token is limited to some projects. Sign in with one that is not.")}
    </Empty>
  );
}
