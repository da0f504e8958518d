import type { JSX } from "preact";
import { type OutputOf, useCall } from "../../api.ts";
import { day, t } from "../../language.ts";
import { Action } from "../../parts/action.tsx";
import { Badge, Card, More, Place } from "../../parts/basics.tsx";
import { Editor } from "../../parts/editor.tsx";
import { useLimit } from "../../parts/fields.tsx";
import { act, excerpt } from "../../parts/notice.tsx";
import { Loaded } from "../../parts/states.tsx";
import { hrefWith, setParams, useParams } from "../../route.ts";
import { useAccess } from "../../session.ts";

type Lesson = OutputOf<"lessons">["lessons"][number];

const STEP = 5;
const MOST = 1_000;
const SOURCES_SHOWN = 3;

function LessonActions({ lesson, place }: { lesson: Lesson; place: "list" | "drawer" }): JSX.Element | null {
  const { id, text, wording, state, failure } = lesson;
  const [subject, isDropped] = [{ command: excerpt(failure.command) }, state === "dropped"];
  const done = isDropped
    ? t("Restored the lesson on “{command}”.", subject)
    : t("Dropped the lesson on “{command}”.", subject);
  if (!useAccess().isOwner) return null;
  return (
    <div class="row actions">
      <Editor
        name={`${id} ${place}`}
        label={t("Edit")}
        isOffered={state === "active"}
        on={[id]}
        fields={{
          wording: { label: t("What agents are told (empty for haima's own words)"), rows: 3, isOptional: true },
        }}
        begin={() => ({ wording: wording ?? text })}
        save={(typed, call) =>
          act(call("revise_lesson", { id, ...typed }), t("Saved the lesson on “{command}”.", subject))
        }
      />
      <Action on={[id]} run={(call) => act(call("revise_lesson", { id, dropped: !isDropped }), done)}>
        {isDropped ? t("Restore") : t("Drop")}
      </Action>
    </div>
  );
}

function Remedy({ remedy: { kind, command, said }, wording }: Lesson): JSX.Element {
  if (wording) return <p class="verbatim">{wording}</p>;
  return (
    <>
      {kind !== "edit" && <pre class="good output">$ {command}</pre>}
      {kind === "first" && <p class="muted small">{t("After that, the same command passed.")}</p>}
      {kind === "edit" && !said && <p>{t("An edit got past it.")}</p>}
      {said && <p class="verbatim">{said}</p>}
    </>
  );
}

function Row({ lesson, place }: { lesson: Lesson; place: "list" | "drawer" }): JSX.Element {
  const { project, failure, remedy, state, times, conversations, worked, failed_again, time, sources } = lesson;
  return (
    <li class="lesson">
      <div class="row spread">
        <p class="meta grow">
          <strong>{t("Failures: {times} · Conversations: {conversations}", { times, conversations })}</strong>
          {state !== "active" && <Badge name={state} />}
          {remedy.bypass && <Badge name="bypass" />}
          <Place project={project} />
        </p>
        <LessonActions lesson={lesson} place={place} />
      </div>
      <div class="pair side-by-side">
        <pre class="bad output">{`$ ${failure.command}\n${failure.error}`}</pre>
        <div class="stack remedy">
          <Remedy {...lesson} />
          <p class="meta">
            <span>
              {t("Worked: {worked} of {tried}, last on {day}", {
                worked,
                tried: worked + failed_again,
                day: day(time),
              })}
            </span>
            {sources.slice(0, SOURCES_SHOWN).map((id, at) => (
              <a key={id} href={hrefWith({ id })}>
                {t("Source")} {at + 1}
              </a>
            ))}
          </p>
        </div>
      </div>
    </li>
  );
}

/** What got past each failure, the most repeated first. With no project, those of all. */
export function Lessons({ project }: { project: string | undefined }): JSX.Element {
  const { limit, more } = useLimit(STEP, "lessons");
  const dropped = Boolean(useParams().dropped);
  const toggle = (
    <label class="choice small muted">
      <input type="checkbox" checked={dropped} onChange={() => setParams({ dropped: dropped ? undefined : "1" })} />
      {t("Also those that were dropped or stopped working")}
    </label>
  );
  return (
    <Card title={t("Lessons")} aside={toggle}>
      <Loaded reading={useCall("lessons", { project, dropped, limit: Math.min(limit, MOST) })}>
        {({ lessons, total }) => (
          <>
            {total === 0 && (
              <p class="muted">{t("None yet. One is learnt when a command fails and an agent gets past it.")}</p>
            )}
            <ol class="rows">
              {lessons.map((lesson) => (
                <Row key={lesson.id} lesson={lesson} place="list" />
              ))}
            </ol>
            {total > limit && limit < MOST && <More more={more} />}
          </>
        )}
      </Loaded>
    </Card>
  );
}

/** For the drawer, which knows only the id. */
export function LessonDetail({ id }: { id: string }): JSX.Element {
  return (
    <Loaded reading={useCall("lessons", { dropped: true, limit: MOST })}>
      {({ lessons }) => (
        <ol class="rows">
          {lessons.map((lesson) => lesson.id === id && <Row key={id} lesson={lesson} place="drawer" />)}
        </ol>
      )}
    </Loaded>
  );
}
