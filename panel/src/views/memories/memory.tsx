import type { ComponentChildren, JSX } from "preact";
import { type OutputOf, useCall } from "../../api.ts";
import { moment, t, word } from "../../language.ts";
import { More } from "../../parts/basics.tsx";
import { Marked } from "../../parts/differences.tsx";
import { useLimit } from "../../parts/fields.tsx";
import { href, hrefWith } from "../../route.ts";
import { conversationHref } from "../conversations/conversation.tsx";
import { FactList } from "../knowledge/fact.tsx";
import { MemoryActions } from "./actions.tsx";
import { Byline } from "./item.tsx";

type Memory = NonNullable<OutputOf<"get">["memory"]>;

const AROUND = 3;
const MOST_AROUND = 100;

function Said({ messages = [] }: { messages?: OutputOf<"memory_history">["before"] }): JSX.Element {
  return (
    <>
      {messages.map(({ id, speaker, text }) => (
        <a key={id} class="said neighbour" href={hrefWith({ id })}>
          <strong>{speaker}</strong>
          <span class="verbatim">{text}</span>
        </a>
      ))}
    </>
  );
}

function Details({ memory }: { memory: Memory }): JSX.Element {
  const {
    id,
    agent,
    time,
    project,
    topic,
    category,
    tags,
    importance,
    source,
    conversation,
    supersedes,
    superseded_by,
  } = memory;
  const version = (other: string): JSX.Element => <a href={hrefWith({ id: other })}>{other} </a>;
  const rows: [string, ComponentChildren][] = [
    [t("Stored by"), agent],
    [t("Time"), moment(time)],
    [t("Project"), project ?? t("Global")],
    [t("Topic"), topic],
    [t("Category"), word(category)],
    [t("Tags"), tags.join(", ")],
    [t("Importance"), importance.toFixed(2)],
    [t("Source"), source && <a href={href("search", { source, project: project ?? undefined })}>{source}</a>],
    [t("Conversation"), conversation && <a href={conversationHref(conversation, id)}>{t("Read it as it happened")}</a>],
    [t("Corrects"), supersedes.length > 0 && supersedes.map(version)],
    [t("Corrected by"), superseded_by && version(superseded_by)],
    [t("Conflicts with"), memory.conflicts_with && version(memory.conflicts_with)],
    ["ID", id],
  ];
  return (
    <dl class="details">
      {rows.map(
        ([label, value]) =>
          value && (
            <div key={label}>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** Two texts side by side, with the words that only one of them has marked. */
function Versions({ before, after }: { before: string; after: string }): JSX.Element {
  return (
    <div class="pair versions">
      <p class="said">
        <strong>{t("Old text")}</strong>
        <Marked text={before} other={after} as="del" />
      </p>
      <p class="said">
        <strong>{t("New text")}</strong>
        <Marked text={after} other={before} as="ins" />
      </p>
    </div>
  );
}

interface MemoryStoryProps {
  memory: Memory;
  text: string;
  children: ComponentChildren;
}

export function MemoryStory({ memory, text, children }: MemoryStoryProps): JSX.Element {
  const { limit, more } = useLimit(AROUND, "around");
  const around = Math.min(limit, MOST_AROUND);
  const { data } = useCall("memory_history", { id: memory.id, around });
  return (
    <>
      <Byline memory={memory} />
      <div class="thread">
        <Said messages={data?.before} />
        {children}
        <Said messages={data?.after} />
      </div>
      {around < MOST_AROUND && [data?.before.length, data?.after.length].includes(around) && <More more={more} />}
      <MemoryActions
        memory={memory}
        text={text}
        isRestorable={memory.state === "superseded" && data?.current === null}
      />
      <Details memory={memory} />
      <FactList query={{ memories: [memory.id] }} title={t("Facts drawn from it")} />
      <h3>{t("History")}</h3>
      <ol class="timeline changelog">
        {data?.changes.map(({ action, fields, agent, time, old_text, new_text }, at, all) => (
          <li key={all.length - at}>
            <time dateTime={time}>{moment(time)}</time>
            <span>
              <strong>{agent}</strong> · {word(action === "add" && old_text ? "correction" : action)}{" "}
              {fields.map(word).join(", ")}
            </span>
            {old_text !== undefined && new_text !== undefined && <Versions before={old_text} after={new_text} />}
          </li>
        ))}
      </ol>
    </>
  );
}
