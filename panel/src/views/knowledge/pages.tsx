import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { useCall } from "../../api.ts";
import { day, t } from "../../language.ts";
import { Badge, More, Pager } from "../../parts/basics.tsx";
import { Filter, LiveInput, useLimit, usePaging } from "../../parts/fields.tsx";
import { Markdown, type Resolve } from "../../parts/markdown.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { hrefWith, useParams } from "../../route.ts";
import { type Page, PageActions } from "./page-actions.tsx";

const PAGE = 30;
const ENTRIES = 50;
const CHARACTERS_AT_ONCE = 100_000;
const SOURCE_TAG = /\[Source: ([^[\]]*)\]$/;

function pageHref(page: string, anchor?: string): string {
  return hrefWith({ page, anchor, entries: undefined, shown: undefined });
}

function Tide({ tide, resolve }: { tide: NonNullable<Page["tide"]>; resolve: Resolve }): JSX.Element {
  const { offset, go } = usePaging(ENTRIES, "entries");
  const entries = tide.timeline.toSorted((a, b) => b.date.localeCompare(a.date)).slice(offset, offset + ENTRIES);
  return (
    <>
      <div class="truth">
        <p class="row spread">
          <strong>{t("Current truth")}</strong>
          <span class="small">{tide.as_of && day(tide.as_of)}</span>
        </p>
        <Markdown text={tide.truth} resolve={resolve} />
      </div>
      <h3>{t("Timeline")}</h3>
      <ol class="timeline">
        {entries.map(({ date, text }) => (
          <li key={date + text}>
            <time dateTime={date}>{day(date)}</time>
            <div>
              <Markdown text={text.replace(SOURCE_TAG, "")} resolve={resolve} />
              <p class="meta">{SOURCE_TAG.exec(text)?.[1]}</p>
            </div>
          </li>
        ))}
      </ol>
      <Pager
        offset={offset}
        size={ENTRIES}
        next={offset + ENTRIES < tide.timeline.length ? offset + ENTRIES : null}
        go={go}
      />
    </>
  );
}

function Reader({ page }: { page: Page }): JSX.Element {
  const { name, type, body, tide, links, attachments, backlinks, memory } = page;
  const { anchor } = useParams();
  const { limit, more } = useLimit(CHARACTERS_AT_ONCE, "shown");
  // An anchor may lie anywhere.
  const shown = anchor ? body.length : limit;
  useLayoutEffect(() => void (anchor || scrollTo(0, 0)), []);
  const resolve: Resolve = (target, heading) => {
    if (attachments.some((file) => file.target === target && file.exists)) return true;
    const to = target ? links.find((link) => link.target === target)?.page : name;
    return to ? pageHref(to, heading) : undefined;
  };
  const title = memory.title ?? name;
  const text = body.trimStart().startsWith(`# ${title}\n`) ? body.trimStart().slice(title.length + 2) : body;
  return (
    <article class="card stack reader">
      <h2>{title}</h2>
      <p class="meta">
        <Badge name={type} />
        <span>{name}</span>
        <span>{day(memory.time)}</span>
        {memory.tags.length > 0 && <span>#{memory.tags.join(" #")}</span>}
        <a href={hrefWith({ id: memory.id })}>{t("Text and history")}</a>
      </p>
      <PageActions page={page} />
      {tide?.truth ? (
        <Tide tide={tide} resolve={resolve} />
      ) : (
        <Markdown text={text.slice(0, shown)} resolve={resolve} anchor={anchor} />
      )}
      {!tide?.truth && text.length > shown && <More more={more} />}
      <div class="backlinks stack">
        <h3>{t("Backlinks")}</h3>
        <p class="row">
          {backlinks.length === 0 && <span class="muted">{t("No page links here.")}</span>}
          {backlinks.map((from) => (
            <a key={from} class="chip path" href={pageHref(from)}>
              <span class="clip" title={from}>
                {from}
              </span>
            </a>
          ))}
        </p>
      </div>
    </article>
  );
}

export function Pages(): JSX.Element {
  const { page: asked, q = "", show } = useParams();
  const paging = usePaging(PAGE);
  const query = q.trim();
  const listed = useCall(
    "browse",
    query ? undefined : { view: show ? "tides" : "pages", limit: PAGE, offset: paging.offset },
  );
  const { limit, more } = useLimit(PAGE);
  const named = useCall("names", query ? { of: "page", text: query, limit } : undefined);
  const found = useCall(
    "search",
    query ? { query, kind: "page", limit: Math.min(limit, 100), budget: 20_000 } : undefined,
  );
  const hits = found.data?.results ?? [];
  const { data: paths } = useCall(
    "names",
    hits.length > 0 ? { of: "page", ids: hits.map(({ id }) => id), limit: 100 } : undefined,
  );
  const titled = query
    ? [...(named.data?.names ?? []), ...(paths?.names ?? [])].map(({ name, label }) => ({ key: name, title: label }))
    : listed.data?.items.map(({ name, details }) => ({ key: name!, title: details?.title as string | undefined }));
  const items = [...new Map(titled?.map((item) => [item.key, item])).values()];
  const hasMore = (named.data?.total ?? 0) > limit || (hits.length === limit && limit < 100);
  const page = asked ?? items[0]?.key;
  const reading = useCall("read_page", page ? { page } : undefined);
  if (listed.data?.items.length === 0 && !show && !asked) {
    return (
      <Empty command="haima vault attach ~/Obsidian">
        {t("No pages yet. Agents write them, or attach your own vault:")}
      </Empty>
    );
  }
  return (
    <div class="split">
      <div class="stack">
        <LiveInput name="q" label={t("Search pages")} />
        {!query && <Filter name="show" label={t("Show")} choices={["tide"]} />}
        <Loaded<unknown> reading={query ? (named.data ? found : named) : listed}>
          {() => (
            <>
              {items.length === 0 && <Empty>{t("Nothing matches.")}</Empty>}
              <ul class="index">
                {items.map(({ key, title }) => (
                  <li key={key}>
                    <a href={pageHref(key)} aria-current={key === reading.data?.name}>
                      <span class="clip">{title ?? key}</span>
                      <span class="muted small">{key.replace(/\/?[^/:]*$/, "")}</span>
                    </a>
                  </li>
                ))}
              </ul>
              {query && hasMore && <More more={more} />}
              {listed.data && <Pager {...paging} next={listed.data.next_offset} />}
            </>
          )}
        </Loaded>
      </div>
      {page && (
        <div class="stack">
          <Loaded reading={reading}>{(data) => <Reader key={data.record} page={data} />}</Loaded>
        </div>
      )}
    </div>
  );
}
