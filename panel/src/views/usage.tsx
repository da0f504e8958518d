import type { JSX } from "preact";
import type { UsageOutput } from "#server/recall/usage/output";
import { number, t } from "../language.ts";
import { Card, When } from "../parts/basics.tsx";
import { Chart, everyDay } from "../parts/chart.tsx";
import { Empty } from "../parts/states.tsx";
import { href } from "../route.ts";

export function Usage({
  enabled,
  days,
  injected_tokens,
  wake_ups,
  recalls,
  by_day,
  not_found,
}: UsageOutput): JSX.Element {
  if (!enabled) {
    return (
      <Card title={t("Is it helping?")}>
        <Empty command="haima config usage.enabled true">{t("Usage is not being counted. To count it:")}</Empty>
      </Card>
    );
  }
  return (
    <div class="pair">
      <Card title={t("Is it helping?")}>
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
