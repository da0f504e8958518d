import type { JSX } from "preact";
import { type OutputOf, useCall } from "../../api.ts";
import { number, say, t, word } from "../../language.ts";
import { Action } from "../../parts/action.tsx";
import { Badge, Card, Figure, Meter, Pager, shortName, When } from "../../parts/basics.tsx";
import { Chart, everyDay } from "../../parts/chart.tsx";
import { usePaging } from "../../parts/fields.tsx";
import { act, type Outcome, undo } from "../../parts/notice.tsx";
import { Empty, Loaded, Warning } from "../../parts/states.tsx";
import { useAccess } from "../../session.ts";
import { conversationHref } from "../conversations/conversation.tsx";
import { countsOf, Run } from "./runs.tsx";

type Status = OutputOf<"sleep_status">;

const PAGE = 8;

/** What a sleep did, and why it did no more. */
function outcomeOf({ run, changed, batch }: OutputOf<"sleep">): Outcome {
  const reasons = run?.skipped.map(say) ?? [];
  const counts = run ? countsOf(run.counts).join(", ") : "";
  const did = changed ? t("Sleep has finished: {counts}.", { counts }) : t("Sleep changed nothing.");
  if (!changed && reasons.length === 0) reasons.push(t("Nothing new has been said since the last one."));
  const isHindered = run?.state !== "done" || run.skipped.some((reason) => !reason.startsWith("No model is set"));
  const text = isHindered ? [t("Sleep could not do all of its work."), ...reasons, counts] : [did, ...reasons];
  return {
    text: text.join(" "),
    tone: isHindered ? "warn" : undefined,
    undo: batch ? () => undo({ batch }) : null,
  };
}

function Summary({ enabled, running, last_error, model, tokens, next_night, days }: Status): JSX.Element {
  const spent = t("{spent} of {cap}", { spent: tokens.today, cap: tokens.cap });
  return (
    <>
      {last_error && <Warning tone="bad" text={last_error} />}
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
  const opening = useCall("recap", title ? undefined : { chat: id, all: true, limit: 1 }).data?.conversations[0]?.asked;
  return (
    <li>
      <p class="row spread">
        <a class="clip grow" href={conversationHref(id)}>
          {title || opening || t("A conversation with no title")}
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
  const { offset, go } = usePaging(PAGE, list);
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
          <Pager offset={offset} size={PAGE} next={status[list].length > PAGE ? offset + PAGE : null} go={go} />
        </>
      )}
    </Loaded>
  );
}

function WholeStore(): JSX.Element {
  const { isOwner } = useAccess();
  return (
    <>
      {isOwner && (
        <p class="corner">
          <Action kind="primary" run={(call) => act(call("sleep", {}), outcomeOf)}>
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
