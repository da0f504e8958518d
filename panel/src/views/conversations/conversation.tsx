import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { type OutputOf, useCall } from "../../api.ts";
import { moment, t, word } from "../../language.ts";
import { Badge, Pager, Place } from "../../parts/basics.tsx";
import { excerpt } from "../../parts/notice.tsx";
import { Loaded } from "../../parts/states.tsx";
import { href, hrefWith, setParams, useParams } from "../../route.ts";
import { Told } from "./told.tsx";

type Transcript = OutputOf<"transcript">;
type Turn = Transcript["turns"][number];

const PAGE = 200;
const LINES_SHOWN = 10;
const ROLES = ["user", "assistant", "system", "agent"];

/** Opens at that message or step, if one is named. */
export function conversationHref(chat: string, turn?: string): string {
  return href("recap", { chat, turn });
}

/** Each message alone, and each run of steps together, as far as the next thing that was handed over. */
function passagesOf(turns: Turn[]): Turn[][] {
  const passages: Turn[][] = [];
  for (const [at, turn] of turns.entries()) {
    const before = turns[at - 1];
    if (turn.speaker === null && before?.speaker === null && before.told.length === 0) passages.at(-1)!.push(turn);
    else passages.push([turn]);
  }
  return passages;
}

function Message({ turn: { id, speaker, time, text } }: { turn: Turn }): JSX.Element {
  const isRole = ROLES.includes(speaker!);
  const [isWhole, setWhole] = useState(false);
  const lines = text.split("\n");
  const isLong = speaker !== "system" && lines.length > 1.5 * LINES_SHOWN;
  return (
    <li id={id} class={`said turn ${isRole ? speaker : ""}`} tabIndex={-1}>
      <p class="meta">
        <strong>{isRole ? word(`${speaker}_speaker`) : speaker}</strong>
        <a href={hrefWith({ id })}>{moment(time)}</a>
      </p>
      <p class={speaker === "system" ? "clip" : "verbatim"}>
        {isLong && !isWhole ? `${lines.slice(0, LINES_SHOWN).join("\n").trimEnd()} …` : text}
      </p>
      {isLong && (
        <button type="button" class="quiet small" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
          {isWhole ? t("Show less") : t("Show more")}
        </button>
      )}
    </li>
  );
}

function Step({ turn: { id, time, text, step } }: { turn: Turn }): JSX.Element {
  return (
    <li id={id} tabIndex={-1}>
      <p class="meta">
        {step && step.outcome !== "unknown" && <Badge name={step.outcome} />}
        {step?.exit !== undefined && <span>{t("Exit code {code}", { code: String(step.exit) })}</span>}
        {step?.description && <span>{step.description}</span>}
        <a href={hrefWith({ id })}>{moment(time)}</a>
      </p>
      <pre>{step ? `$ ${step.command}` : text}</pre>
      {step?.error && <pre class="bad output">{step.error}</pre>}
    </li>
  );
}

function Steps({ turns }: { turns: Turn[] }): JSX.Element {
  const failed = turns.filter(({ step }) => step?.outcome === "failed");
  const telling = failed.at(-1) ?? turns[0]!;
  return (
    <li class="steps">
      <details>
        <summary>
          <span>{t("Steps: {n}", { n: turns.length })}</span>
          {failed.length > 0 && <span class="badge bad">{t("Failed: {n}", { n: failed.length })}</span>}
          <code class="clip">{telling.step?.command ?? telling.text}</code>
        </summary>
        <ol class="stack">
          {turns.map((turn) => (
            <Step key={turn.id} turn={turn} />
          ))}
        </ol>
      </details>
    </li>
  );
}

function Turns({ title, agent, project, told, turns, offset, next_offset }: Transcript): JSX.Element {
  const { chat, turn: wanted } = useParams();
  useLayoutEffect(() => {
    const place = wanted ? document.getElementById(wanted) : null;
    place?.closest("details")?.setAttribute("open", "");
    place?.classList.add("landed");
    if (place) place.scrollIntoView({ block: "center" });
    else scrollTo(0, 0);
    place?.focus();
    return () => place?.classList.remove("landed");
  }, [wanted, offset]);
  const opening = offset === 0 ? turns.find(({ speaker }) => speaker && speaker !== "system")?.text : undefined;
  return (
    <article class="card stack">
      <h2>{title ?? (opening ? excerpt(opening) : t("A conversation with no title"))}</h2>
      <p class="meta">
        <strong>{agent}</strong>
        <Place project={project} />
        <a href={href("search", { chat })}>{t("Search in it")}</a>
        <a href={href("recap")}>{t("All conversations")}</a>
      </p>
      <ol class="thread">
        <Told items={told} />
        {passagesOf(turns).map((passage) => {
          const { id, speaker } = passage[0]!;
          return [
            speaker === null ? <Steps key={id} turns={passage} /> : <Message key={id} turn={passage[0]!} />,
            <Told key={`${id} told`} items={passage.at(-1)!.told} />,
          ];
        })}
      </ol>
      <Pager
        offset={offset}
        size={PAGE}
        next={next_offset}
        go={(to) => setParams({ offset: String(to), turn: undefined })}
      />
    </article>
  );
}

/** One conversation as it happened. */
export function Conversation({ id }: { id: string }): JSX.Element {
  const { turn, offset } = useParams();
  return (
    <Loaded reading={useCall("transcript", { id, at: turn, limit: PAGE, offset: Number(offset) || undefined })}>
      {(transcript) => <Turns {...transcript} />}
    </Loaded>
  );
}
