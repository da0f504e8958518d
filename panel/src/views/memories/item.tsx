import type { ComponentChildren, JSX } from "preact";
import type { Attribution } from "#server/memory/memories/fields";
import { day, moment } from "../../language.ts";
import { Badge, Place, shortName } from "../../parts/basics.tsx";
import { hrefWith } from "../../route.ts";

export const CATEGORIES: Attribution["category"][] = [
  "fact",
  "event",
  "decision",
  "preference",
  "problem",
  "discovery",
];

/** What a search says of a hit that no longer holds, as it does to an agent. */
const CAUTIONS = ["reversed", "taken_back", "overtaken"] as const;

type Hit = Attribution & { line?: number } & Partial<Record<(typeof CAUTIONS)[number], unknown>>;

export function Byline({ memory }: { memory: Hit }): JSX.Element {
  const { speaker, agent, time, project, source, kind, state, pinned, line } = memory;
  return (
    <span class="meta">
      <strong>{speaker ?? agent}</strong>
      <time dateTime={time} title={moment(time)}>
        {day(time)}
      </time>
      <Place project={project} />
      {source && (
        <span title={source}>
          {shortName(source)}
          {line && `:${line}`}
        </span>
      )}
      <Badge name={kind} />
      {state !== "active" && <Badge name={state} />}
      {memory.conflicts_with && <Badge name="conflict" />}
      {CAUTIONS.map((name) => Boolean(memory[name]) && <Badge key={name} name={name} />)}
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
  /** Where `text` starts in the memory, for a hit. */
  offset?: number;
  children?: ComponentChildren;
}

export function MemoryItem({ memory, text, ranges, offset, children }: ItemProps): JSX.Element {
  return (
    <li class={memory.kind === "step" ? "memory step" : "memory"}>
      <a
        href={hrefWith({ id: memory.id, ...(offset ? { at: String(offset), to: String(offset + text.length) } : {}) })}
      >
        <Byline memory={memory} />
        <Highlighted text={text} ranges={ranges} />
      </a>
      {children}
    </li>
  );
}
