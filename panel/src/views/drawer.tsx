import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { type OutputOf, useCall } from "../api.ts";
import { t } from "../language.ts";
import { Badge } from "../parts/basics.tsx";
import { Notice } from "../parts/notice.tsx";
import { Loaded } from "../parts/states.tsx";
import { setParams, useParams } from "../route.ts";
import { FactList } from "./knowledge/fact.tsx";
import { TaskDetail } from "./knowledge/task.tsx";
import { ActionsOfEntry } from "./library/entry.tsx";
import { LessonDetail } from "./library/lessons.tsx";
import { Highlighted } from "./memories/item.tsx";
import { MemoryStory } from "./memories/memory.tsx";

/** In characters: what is shown before a hit, and a step back that no page of text is shorter than. */
const LEAD = 400;
const STEP_BACK = 2_000;

/** One page of a text, with the hit that led here marked and in view. */
function Text({ text, offset, next_offset, memory }: OutputOf<"get">): JSX.Element {
  const { at, to } = useParams();
  const [start, end] = [Math.max(0, Number(at) - offset), Math.min(text.length, Number(to) - offset)];
  const chosen = useRef<HTMLParagraphElement>(null);
  useEffect(
    () =>
      (chosen.current!.querySelector("mark") ?? chosen.current!).scrollIntoView({
        block: offset > 0 ? "start" : "nearest",
      }),
    [offset],
  );
  const step = (label: string, from: number): JSX.Element => (
    <p class="pager">
      <button type="button" onClick={() => setParams({ from: String(Math.max(0, from)) })}>
        {label}
      </button>
    </p>
  );
  return (
    <>
      {offset > 0 && step(t("Earlier text"), offset - STEP_BACK)}
      <p ref={chosen} class="said chosen">
        {memory?.speaker && <strong>{memory.speaker}</strong>}
        <Highlighted text={text} ranges={start < end ? [[start, end]] : []} />
      </p>
      {next_offset !== null && step(t("Later text"), next_offset)}
    </>
  );
}

function Stored({ id }: { id: string }): JSX.Element {
  const { at, from } = useParams();
  const offset = Math.max(0, Math.trunc(Number(from ?? Number(at) - LEAD)) || 0);
  return (
    <Loaded reading={useCall("get", { id, offset })}>
      {(found) => {
        if (found.kind === "task") return <TaskDetail id={id} />;
        const text = <Text {...found} />;
        if (found.memory)
          return (
            <MemoryStory memory={found.memory} text={found.text}>
              {text}
            </MemoryStory>
          );
        return (
          <>
            <p>
              <Badge name={found.kind} />
            </p>
            {text}
            {found.kind === "library" && <ActionsOfEntry id={found.id} />}
            {found.kind === "lesson" && <LessonDetail id={found.id} />}
            {found.kind === "fact" && <FactList query={{ ids: [id] }} />}
          </>
        );
      }}
    </Loaded>
  );
}

/** Shows whatever `get` knows by that id, over the current view. */
export function Drawer({ id }: { id: string }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current!.showModal(), []);
  return (
    <dialog
      ref={dialog}
      class="drawer"
      aria-labelledby="drawer-title"
      closedby="any"
      onClose={() => setParams({ id: undefined })}
    >
      <div class="card-head">
        <h2 id="drawer-title">{t("Details")}</h2>
        <button type="button" class="quiet" aria-label={t("Close")} onClick={() => dialog.current!.close()}>
          ✕
        </button>
      </div>
      <Stored key={id} id={id} />
      <Notice />
    </dialog>
  );
}
