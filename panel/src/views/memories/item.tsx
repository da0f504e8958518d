import type { ComponentChildren, JSX } from "preact";
import type { Attribution } from "#server/operations/fields";
import { day, moment, t } from "../../language.ts";
import { Badge, shortName } from "../../parts/basics.tsx";
import { hrefWith } from "../../route.ts";

export function Byline({ memory }: { memory: Attribution }): JSX.Element {
  const { speaker, agent, time, project, source, kind, state, pinned } = memory;
  return (
    <span class="meta">
      <strong>{speaker ?? agent}</strong>
      <time dateTime={time} title={moment(time)}>
        {day(time)}
      </time>
      <span>{project ? shortName(project) : t("Global")}</span>
      {source && <span title={source}>{shortName(source)}</span>}
      <Badge name={kind} />
      {state !== "active" && <Badge name={state} />}
      {pinned && <Badge name="pinned" />}
      {memory.private && <Badge name="private" />}
    </span>
  );
}

export function Highlighted({ text, ranges = [] }: { text: string; ranges?: [number, number][] }): JSX.Element {
  const pieces = ranges.flatMap(([start, end], at) => [
    text.slice(ranges[at - 1]?.[1] ?? 0, start),
    <mark key={start}>{text.slice(start, end)}</mark>,
  ]);
  return (
    <span class="verbatim">
      {pieces}
      {text.slice(ranges.at(-1)?.[1] ?? 0)}
    </span>
  );
}

interface ItemProps {
  memory: Attribution;
  text: string;
  ranges?: [number, number][];
  children?: ComponentChildren;
}

export function MemoryItem({ memory, text, ranges, children }: ItemProps): JSX.Element {
  return (
    <li class="memory">
      <a href={hrefWith({ id: memory.id })}>
        <Byline memory={memory} />
        <Highlighted text={text} ranges={ranges} />
      </a>
      {children}
    </li>
  );
}
