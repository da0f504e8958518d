import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { type OutputOf, useCall } from "../../api.ts";
import { day, number, t, word } from "../../language.ts";
import { Badge, Card, Meter, shortName } from "../../parts/basics.tsx";
import { StoredFilter } from "../../parts/fields.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { hrefWith, useParams } from "../../route.ts";
import { type Entry, EntryActions } from "./entry.tsx";
import { Lessons } from "./lessons.tsx";
import { Review } from "./review.tsx";
import { WakeUp } from "./wake-up.tsx";

type Contents = OutputOf<"library">;

const TIERS: Entry["tier"][] = ["principles", "user", "agent", "memory"];

/** The path of a notes page, behind its project if it has one. */
function placeOf(project: string | null, path: string): string {
  return project ? `${shortName(project)}/${path}` : path;
}

function pointerOf({ project, notes, topic }: Entry): string {
  return `${placeOf(project, notes)} §${topic}`;
}

function Capacity({ page: { path, project, size, cap } }: { page: Contents["pages"][number] }): JSX.Element {
  const used = t("{size} of {cap} characters", { size, cap });
  return (
    <div class="card figure">
      <p class="muted clip">{placeOf(project, path)}</p>
      <p class="figure-value">{number(Math.round((size / cap) * 100))}%</p>
      <Meter value={size} most={cap} label={used} />
      <p class="muted small">{used}</p>
    </div>
  );
}

function Index({ tier, entries }: { tier: Entry["tier"]; entries: Entry[] }): JSX.Element {
  return (
    <Card title={word(`${tier}_tier`)}>
      {entries.length === 0 && <p class="muted">{t("None yet.")}</p>}
      <ul class="rows">
        {entries.map((entry) => (
          <li key={entry.id}>
            <p>
              <Badge name={entry.tag} /> {tier === "principles" ? entry.text : entry.gist}
            </p>
            <a class="small" href={hrefWith({ section: pointerOf(entry) })}>
              → {pointerOf(entry)}
            </a>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function Note({ entry }: { entry: Entry }): JSX.Element {
  const { text, state, sources } = entry;
  return (
    <li class="row spread">
      <div class="grow">
        <p>{text}</p>
        <p class="meta">
          {state !== "indexed" && <Badge name={state} />}
          {sources.map((source) => (
            <a key={source.id} href={hrefWith({ id: source.id })}>
              {t("Source")} {day(source.time)}
            </a>
          ))}
        </p>
      </div>
      <EntryActions entry={entry} place="notes" />
    </li>
  );
}

function Section({ pointer, entries }: { pointer: string; entries: Entry[] }): JSX.Element {
  const isWanted = useParams().section === pointer;
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => {
    if (!isWanted) return;
    heading.current!.scrollIntoView({ block: "center" });
    heading.current!.focus();
  }, [isWanted]);
  return (
    <div class={isWanted ? "note landed" : "note"}>
      <h3 ref={heading} tabIndex={-1}>
        {entries[0]!.topic} <span class="muted small">{placeOf(entries[0]!.project, entries[0]!.notes)}</span>
      </h3>
      <ul>
        {entries.map((entry) => (
          <Note key={entry.id} entry={entry} />
        ))}
      </ul>
    </div>
  );
}

function Shelves({ pages, entries, project }: Contents): JSX.Element {
  const sections = [...Map.groupBy(entries, pointerOf)].sort(([a], [b]) => a.localeCompare(b));
  const isShown = (page: Contents["pages"][number]): boolean =>
    page.entries > 0 || (!page.project && !page.path.includes("/"));
  return (
    <>
      <div class="figures">
        {pages.filter(isShown).map((page) => (
          <Capacity key={placeOf(page.project, page.path)} page={page} />
        ))}
      </div>
      <WakeUp project={project ?? undefined} />
      {entries.length === 0 ? (
        <Empty command="haima sleep">{t("The library is empty. Sleep distils it from conversations:")}</Empty>
      ) : (
        <>
          <div class="pair">
            {TIERS.map((tier) => (
              <Index
                key={tier}
                tier={tier}
                entries={entries.filter((entry) => entry.tier === tier && entry.state === "indexed")}
              />
            ))}
          </div>
          <Card title={t("Notes")}>
            {sections.map(([pointer, own]) => (
              <Section key={pointer} pointer={pointer} entries={own} />
            ))}
          </Card>
        </>
      )}
    </>
  );
}

export function Library(): JSX.Element {
  const { project } = useParams();
  return (
    <>
      <div class="filters">
        <StoredFilter name="project" label={t("For an agent working in")} none={t("No project")} />
      </div>
      <Review project={project} />
      <Lessons project={project} />
      <Loaded reading={useCall("library", { project })}>{(contents) => <Shelves {...contents} />}</Loaded>
    </>
  );
}
