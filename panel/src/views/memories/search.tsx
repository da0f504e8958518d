import type { JSX } from "preact";
import { type InputOf, type OutputOf, useCall } from "../../api.ts";
import { day, t, word } from "../../language.ts";
import { More, Pager } from "../../parts/basics.tsx";
import { DateFilter, Filter, LiveInput, StoredFilter, useLimit, usePaging } from "../../parts/fields.tsx";
import { Empty, Loaded, Warning } from "../../parts/states.tsx";
import { href, hrefWith, setParams, useParams } from "../../route.ts";
import { CATEGORIES, MemoryItem } from "./item.tsx";

const PAGE = 20;
const MOST_RESULTS = 100;
const TOKENS_A_RESULT = 200;
const KINDS: NonNullable<InputOf<"search">["kind"]>[] = [
  "note",
  "message",
  "document",
  "diary",
  "page",
  "reflection",
  "step",
];

type Filters = Omit<InputOf<"browse">, "view" | "limit" | "offset">;

function Why({ score, copies, explain = {} }: OutputOf<"search">["results"][number]): JSX.Element {
  const parts = Object.entries(explain).filter(([name, value]) => value !== (name.endsWith("_boost") ? 1 : 0));
  return (
    <details class="why">
      <summary>
        {t("Why it ranked: {score}", { score: score.toFixed(2) })}
        {copies ? ` · ${t("Near-copies: {n}", { n: copies })}` : ""}
      </summary>
      <dl>
        {parts.map(([name, value]) => (
          <div key={name}>
            <dt>{word(name)}</dt>
            <dd>{`${name.endsWith("_boost") ? "× " : ""}${value.toFixed(2)}`}</dd>
          </div>
        ))}
      </dl>
    </details>
  );
}

function Nothing({ isFiltered }: { isFiltered: boolean }): JSX.Element {
  if (!isFiltered) return <Empty command="haima mine ~/notes">{t("Nothing is stored yet. Read in a folder:")}</Empty>;
  return (
    <Empty>
      {t("Nothing matches.")} <a href={href("search")}>{t("Clear the search and its filters")}</a>
    </Empty>
  );
}

function Results({ query, filters }: { query: string; filters: Filters }): JSX.Element {
  const params = useParams();
  const asked = useLimit(PAGE);
  const limit = Math.min(MOST_RESULTS, asked.limit);
  const wanted = {
    limit,
    budget: limit * TOKENS_A_RESULT,
    history: Boolean(params.history),
    copies: Boolean(params.copies),
    explain: true,
    highlight: true,
  };
  return (
    <Loaded reading={useCall("search", { query, ...filters, ...wanted })}>
      {({ results, period, degraded, empty, more, weak, unmatched = [], cause }) => (
        <>
          {degraded && <Warning text={degraded} />}
          {cause && <Warning text={cause} />}
          {weak && results.length > 0 && (
            <p class="banner warn">
              {t("Nothing stored is likely to answer this. The nearest results follow.")}{" "}
              {unmatched.length > 0 && t("Not found: {words}", { words: unmatched.join(", ") })}
            </p>
          )}
          {period && (
            <p class="banner">
              {t("Preferring {period}, from {from}.", { period: period.text, from: day(period.from) })}
            </p>
          )}
          {results.length === 0 && <Nothing isFiltered={!empty} />}
          <ol class="memories" aria-label={t("Results")}>
            {results.map((result) => (
              <MemoryItem
                key={result.id + result.offset}
                memory={result}
                text={result.text}
                ranges={result.highlights}
                offset={result.offset}
              >
                <Why {...result} />
              </MemoryItem>
            ))}
          </ol>
          {results.some(({ copies }) => copies) && (
            <p class="centred">
              <a href={hrefWith({ copies: "1" })}>{t("List the near-copies too")}</a>
            </p>
          )}
          {results.length + more >= limit &&
            (limit < MOST_RESULTS ? (
              <More more={asked.more} />
            ) : (
              <p class="muted centred">
                {t("These are the best {n}. Add words or filters to reach others.", { n: limit })}
              </p>
            ))}
        </>
      )}
    </Loaded>
  );
}

function Listing({ filters }: { filters: Filters }): JSX.Element {
  const paging = usePaging(PAGE);
  const view = (useParams().show ?? "recent") as "recent";
  return (
    <Loaded reading={useCall("browse", { view, ...filters, limit: PAGE, offset: paging.offset })}>
      {({ items, next_offset }) => (
        <>
          {items.length === 0 && <Nothing isFiltered={view !== "recent" || Object.values(filters).some(Boolean)} />}
          <ol class="memories" aria-label={t("Results")}>
            {items.map(({ memory, text = "" }) => memory && <MemoryItem key={memory.id} memory={memory} text={text} />)}
          </ol>
          <Pager {...paging} next={next_offset} />
        </>
      )}
    </Loaded>
  );
}

export function Search(): JSX.Element {
  const { q = "", project, agent, topic, kind, category, since, until, chat, source, show } = useParams();
  const filters = { project, agent, topic, kind, category, since, until, chat, source } as Filters;
  const query = q.trim();
  return (
    <>
      <search class="stack">
        <LiveInput name="q" label={t("Search in any language")} class="big" takesFocus />
        <div class="filters">
          <StoredFilter name="project" label={t("Project")} />
          <StoredFilter name="agent" label={t("Agent")} />
          <StoredFilter name="topic" label={t("Topic")} />
          <Filter name="kind" label={t("Kind")} choices={KINDS} />
          <Filter name="category" label={t("Category")} choices={CATEGORIES} />
          <DateFilter name="since" label={t("From")} />
          <DateFilter name="until" label={t("To")} />
          {query ? (
            <Filter name="history" label={t("Show")} choices={["with_history"]} none={word("current")} />
          ) : (
            <Filter name="show" label={t("Show")} choices={["pinned", "forgotten"]} none={word("current")} />
          )}
        </div>
      </search>
      {(chat || source) && (
        <p class="banner row spread">
          {source ?? t("Only one conversation")}
          <button type="button" onClick={() => setParams({ chat: undefined, source: undefined, offset: undefined })}>
            {t("Show all")}
          </button>
        </p>
      )}
      {query && show && (
        <p class="banner warn row spread">
          {t("“Show: {show}” does not apply to a search.", { show: word(show) })}
          <button type="button" onClick={() => setParams({ q: undefined, limit: undefined })}>
            {t("Clear the search")}
          </button>
        </p>
      )}
      {query ? <Results query={query} filters={filters} /> : <Listing filters={filters} />}
    </>
  );
}
