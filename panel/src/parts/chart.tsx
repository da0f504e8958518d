import type { JSX } from "preact";
import { day, number, today } from "../language.ts";

interface ChartProps {
  /** Stacked from the bottom. */
  series: string[];
  days: { day: string; values: number[] }[];
}

const DAY_MS = 86_400_000;

/** The last `length` days. The server lists only those on which something happened. */
export function everyDay<Day extends { day: string }>(
  days: Day[],
  valuesOf: (day?: Day) => number[],
  length = 30,
): ChartProps["days"] {
  const last = Math.max(today(), ...days.map((each) => Date.parse(each.day)));
  return Array.from({ length }, (_, at) => {
    const date = new Date(last - (length - 1 - at) * DAY_MS).toISOString().slice(0, 10);
    return { day: date, values: valuesOf(days.find((each) => each.day === date)) };
  });
}

/** The last `length` weeks, each under its Monday. */
export function everyWeek<Week extends { week: string }>(
  weeks: Week[],
  valuesOf: (week?: Week) => number[],
  length: number,
): ChartProps["days"] {
  const monday = today() - ((new Date(today()).getUTCDay() + 6) % 7) * DAY_MS;
  return Array.from({ length }, (_, at) => {
    const date = new Date(monday - (length - 1 - at) * 7 * DAY_MS).toISOString().slice(0, 10);
    return { day: date, values: valuesOf(weeks.find(({ week }) => week === date)) };
  });
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** The next even figure, so that the middle rule is a whole number too. */
function ceiling(most: number): number {
  const step = 2 * 10 ** Math.max(0, Math.floor(Math.log10(Math.max(1, most) / 2)));
  return Math.max(1, Math.ceil(most / step)) * step;
}

/** Bars by day or by week, in HTML so that its text keeps its size at any width. */
export function Chart({ series, days }: ChartProps): JSX.Element {
  const top = ceiling(Math.max(0, ...days.map(({ values }) => sum(values))));
  const describe = (values: number[]): string => series.map((name, at) => `${name} ${number(values[at]!)}`).join(", ");
  const totals = series.map((_name, at) => sum(days.map(({ values }) => values[at]!)));
  return (
    <figure class="chart">
      <div class="chart-scale" aria-hidden="true">
        {[top, top / 2, 0].map((value) => (
          <span key={value}>{number(value)}</span>
        ))}
      </div>
      <div class="chart-bars" role="img" aria-label={describe(totals)}>
        {days.map(({ day: date, values }) => (
          <div key={date} title={`${day(date)}: ${describe(values)}`}>
            {values.map(
              (value, at) =>
                value > 0 && (
                  <span key={series[at]} class={`series-${at}`} style={{ height: `${(value / top) * 100}%` }} />
                ),
            )}
          </div>
        ))}
      </div>
      <figcaption>
        <span>{days[0] && day(days[0].day, false)}</span>
        <span class="row">
          {series.map((name, at) => (
            <span key={name}>
              <i class={`series-${at}`} /> {name} {number(totals[at]!)}
            </span>
          ))}
        </span>
        <span>{days[0] && day(days.at(-1)!.day, false)}</span>
      </figcaption>
    </figure>
  );
}
