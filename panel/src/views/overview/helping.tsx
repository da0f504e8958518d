import type { JSX } from "preact";
import { type OutputOf, useCall } from "../../api.ts";
import { number, t } from "../../language.ts";
import { Card, When } from "../../parts/basics.tsx";
import { Chart, everyDay, everyWeek } from "../../parts/chart.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { href } from "../../route.ts";
import { conversationHref } from "../conversations/conversation.tsx";
import { OCCASIONS, ToldLine } from "../conversations/told.tsx";

type Usage = OutputOf<"status">["usage"];

const MOST_WEEKS = 12;
const LATEST = 2;

function Latest(): JSX.Element {
  return (
    <Loaded reading={useCall("told", { recalled: true, limit: LATEST })}>
      {({ items }) => (
        <ul class="rows latest">
          {items.map((item) => (
            <ToldLine key={item.told_at + item.text} item={item}>
              <a href={conversationHref(item.conversation!)}>
                {t(OCCASIONS[item.occasion])} · {item.agent} · <When time={item.told_at!} />
              </a>
            </ToldLine>
          ))}
        </ul>
      )}
    </Loaded>
  );
}

function Failures({ weeks }: { weeks: number }): JSX.Element {
  return (
    <div class="stack">
      <h3>
        <a href={href("library")}>{t("Failed commands, by week")}</a>
      </h3>
      <Loaded reading={useCall("lessons", { limit: 1 })}>
        {({ by_week }) => (
          <Chart
            series={[t("New"), t("Repeated")]}
            days={everyWeek(by_week, (week) => (week ? [week.failures - week.repeated, week.repeated] : [0, 0]), weeks)}
          />
        )}
      </Loaded>
    </div>
  );
}

/** What agents were told unasked, and whether their failures come back. It claims only what was seen. */
export function Helping({ enabled, days, recall }: Usage): JSX.Element {
  const { lines, tokens, lessons, worked, dismissed, by_week } = recall;
  // The first and the last week are seldom whole.
  const weeks = Math.min(MOST_WEEKS, Math.ceil((days - 1) / 7) + 1);
  if (!enabled) {
    return (
      <Card title={t("Is it helping?")}>
        <Empty command="haima config usage.enabled true">{t("Usage is not being counted. To count it:")}</Empty>
      </Card>
    );
  }
  const verdict = [
    lines > 0 && t("Lines handed over unasked: {lines}, in {tokens} tokens.", { lines, tokens }),
    lines === 0 &&
      t("Nothing has been handed over unasked yet. That begins when earlier work bears on a prompt or a failure."),
    lessons > 0 && t("Lessons that then worked: {worked} of {lessons}.", { worked, lessons }),
    dismissed > 0 && t("Marked as wrong or not helpful: {n}.", { n: dismissed }),
  ];
  return (
    <Card title={t("Is it helping?")} aside={<span class="muted small">{t("The last {n} days", { n: days })}</span>}>
      <p>{verdict.filter(Boolean).join(" ")}</p>
      <div class="pair weekly">
        <div class="stack">
          <h3>{t("Handed over, by week")}</h3>
          <Chart
            series={[t("Earlier work"), t("Lessons")]}
            days={everyWeek(by_week, (week) => (week ? [week.lines - week.lessons, week.lessons] : [0, 0]), weeks)}
          />
        </div>
        <Failures weeks={weeks} />
      </div>
      <Latest />
    </Card>
  );
}

export function Searches({ days, injected_tokens, wake_ups, recalls, by_day, not_found }: Usage): JSX.Element {
  return (
    <div class="pair">
      <Card title={t("Searches")}>
        <Chart
          series={[t("Answered"), t("Weak")]}
          days={everyDay(by_day, (day) => (day ? [day.searches - day.weak, day.weak] : [0, 0]), days)}
        />
        <p class="muted small">
          {t("Tokens injected: {tokens} · Wake-ups: {wake_ups} · Recalls: {recalls}", {
            tokens: injected_tokens,
            wake_ups,
            recalls,
          })}
        </p>
      </Card>
      <Card title={t("Asked and not found")}>
        {not_found.length === 0 && <Empty>{t("None yet.")}</Empty>}
        <ul class="rows">
          {not_found.map(({ query, count, time }) => (
            <li key={query} class="row spread">
              <a class="clip grow" href={href("search", { q: query })}>
                {query}
              </a>
              <span class="meta">
                {count > 1 && <span>× {number(count)}</span>}
                <When time={time} />
              </span>
            </li>
          ))}
        </ul>
      </Card>
    </div>
  );
}
