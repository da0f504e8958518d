import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type OutputOf, useCall } from "../../api.ts";
import { moment, t, word } from "../../language.ts";
import { Badge, Pager } from "../../parts/basics.tsx";
import { Notice } from "../../parts/notice.tsx";
import { Loaded } from "../../parts/states.tsx";
import { href, hrefWith, setParams } from "../../route.ts";
import { MemoryActions } from "./actions.tsx";
import { Byline } from "./item.tsx";

type Memory = NonNullable<OutputOf<"get">["memory"]>;

function Said({ messages = [] }: { messages?: OutputOf<"memory_history">["before"] }): JSX.Element {
  return (
    <>
      {messages.map(({ id, speaker, text }) => (
        <a key={id} class="said" href={hrefWith({ id })}>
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
    [t("Conversation"), conversation && <a href={href("search", { chat: conversation })}>{t("All its messages")}</a>],
    [t("Corrects"), supersedes.length > 0 && supersedes.map(version)],
    [t("Corrected by"), superseded_by && version(superseded_by)],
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

function Story({ memory, children }: { memory: Memory; children: ComponentChildren }): JSX.Element {
  const { data } = useCall("memory_history", { id: memory.id });
  return (
    <>
      <Byline memory={memory} />
      <div class="thread">
        <Said messages={data?.before} />
        {children}
        <Said messages={data?.after} />
      </div>
      <MemoryActions memory={memory} />
      <Details memory={memory} />
      <h3>{t("History")}</h3>
      <ol class="timeline">
        {data?.changes.map(({ action, fields, agent, time }) => (
          <li key={time + action}>
            <time dateTime={time}>{moment(time)}</time>
            <span>
              <strong>{agent}</strong> · {word(action)} {fields.map(word).join(", ")}
            </span>
          </li>
        ))}
      </ol>
    </>
  );
}

function Stored({ id }: { id: string }): JSX.Element {
  // Pages differ in length, so the way back is remembered.
  const [offsets, setOffsets] = useState([0]);
  return (
    <Loaded reading={useCall("get", { id, offset: offsets.at(-1) })}>
      {({ text, kind, memory, next_offset }) => {
        const go = (page: number): void => setOffsets([...offsets, next_offset!].slice(0, page + 1));
        const body = (
          <>
            <p class="said chosen">
              {memory?.speaker && <strong>{memory.speaker}</strong>}
              <span class="verbatim">{text}</span>
            </p>
            <Pager offset={offsets.length - 1} size={1} next={next_offset === null ? null : offsets.length} go={go} />
          </>
        );
        return memory ? <Story memory={memory}>{body}</Story> : [<Badge key="kind" name={kind} />, body];
      }}
    </Loaded>
  );
}

/** Shows whatever `get` knows by that id, over the current view. */
export function MemoryDrawer({ id }: { id: string }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current!.showModal(), []);
  const unsaved = (): HTMLElement | null => dialog.current!.querySelector('[data-unsaved="true"]');
  const mayLeave = (): boolean => !unsaved() || confirm(t("Discard the correction that you typed?"));
  // Opened again rather than held open, since a browser lets no page refuse a second Escape.
  const onClose = (): void => {
    if (mayLeave()) {
      setParams({ id: undefined });
    } else {
      dialog.current!.showModal();
      unsaved()!.focus();
    }
  };
  const guardLinks = (event: Event): void => {
    if ((event.target as Element).closest("a") && !mayLeave()) event.preventDefault();
  };
  return (
    <dialog
      ref={dialog}
      class="drawer"
      aria-labelledby="drawer-title"
      closedby="any"
      onClose={onClose}
      onClickCapture={guardLinks}
    >
      <div class="card-head">
        <h2 id="drawer-title">{t("Memory")}</h2>
        <button type="button" class="quiet" aria-label={t("Close")} onClick={() => dialog.current!.close()}>
          ✕
        </button>
      </div>
      <Stored key={id} id={id} />
      <Notice />
    </dialog>
  );
}
