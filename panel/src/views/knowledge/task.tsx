import type { JSX } from "preact";
import { type InputOf, type OutputOf, useCall } from "../../api.ts";
import { type Message, moment, t, word } from "../../language.ts";
import { Action } from "../../parts/action.tsx";
import { Badge, Place } from "../../parts/basics.tsx";
import { Editor } from "../../parts/editor.tsx";
import { act, excerpt } from "../../parts/notice.tsx";
import { Loaded } from "../../parts/states.tsx";
import { useAccess } from "../../session.ts";

export type Task = OutputOf<"task">["tasks"][number];

const PRIORITIES: Task["priority"][] = ["low", "medium", "high", "urgent"];
const MOVES: Record<Task["status"], [label: Message, to: Task["status"]][]> = {
  pending: [["Mark as done", "done"]],
  in_progress: [
    ["Mark as done", "done"],
    ["Release", "pending"],
  ],
  review: [
    ["Mark as done", "done"],
    ["Send back", "pending"],
  ],
  done: [["Reopen", "pending"]],
};

export function TaskByline({
  task: { priority, lapsed, agent, claimed_by, assignee, project },
}: {
  task: Task;
}): JSX.Element {
  return (
    <span class="meta">
      <Badge name={priority} />
      {lapsed && <Badge name="lapsed" />}
      <span>
        {agent} → {claimed_by ?? assignee ?? t("anyone")}
      </span>
      <Place project={project} />
    </span>
  );
}

function TaskActions({ task }: { task: Task }): JSX.Element {
  const { id, title, description, priority, status } = task;
  const update = { action: "update", id, force: useAccess().isOwner } as const;
  return (
    <div class="row">
      {MOVES[status].map(([label, to]) => (
        <Action
          key={label}
          on={[id]}
          run={(call) =>
            act(call("task", { ...update, status: to }), t("“{title}” is now {status}.", { title, status: word(to) }))
          }
        >
          {t(label)}
        </Action>
      ))}
      <Editor
        name={id}
        label={t("Edit")}
        on={[id]}
        fields={{
          title: { label: t("Title") },
          priority: { label: t("Priority"), choices: PRIORITIES },
          assignee: { label: t("Assignee"), names: "agent", isOptional: task.assignee === null },
          description: { label: t("Description"), rows: 4, isOptional: description === "" },
          criteria: { label: t("Done when (one a line)"), rows: 3, isOptional: true },
          note: { label: t("A note for its history"), rows: 2, isOptional: true },
        }}
        begin={() => ({
          title,
          priority,
          description,
          assignee: task.assignee ?? "",
          criteria: task.criteria.join("\n"),
          note: "",
        })}
        save={(_values, call, { criteria, ...changed }) => {
          const edit = { ...changed, criteria: criteria?.split("\n").filter((line) => line.trim()) } as InputOf<"task">;
          return act(
            call("task", { ...edit, ...update }),
            t("Saved “{name}”.", { name: excerpt(changed.title ?? title) }),
          );
        }}
      />
    </div>
  );
}

export function TaskDetail({ id }: { id: string }): JSX.Element {
  const { canWrite } = useAccess();
  return (
    <Loaded reading={useCall("task", { action: "list", id })}>
      {({ tasks: [task] }) =>
        task && (
          <>
            <h3>
              {task.title} <Badge name={task.status} />
            </h3>
            <TaskByline task={task} />
            <code class="muted">{id}</code>
            <p class="verbatim">{task.description}</p>
            <ul>
              {task.criteria.map((criterion) => (
                <li key={criterion}>☐ {criterion}</li>
              ))}
            </ul>
            {canWrite && <TaskActions task={task} />}
            <h3>{t("History")}</h3>
            <ol class="timeline">
              {task.history.toReversed().map(({ time, agent, status, note }, at) => (
                <li key={task.history.length - at}>
                  <time dateTime={time}>{moment(time)}</time>
                  <span>
                    <strong>{agent}</strong> · {word(status)}
                    <span class="verbatim">{note}</span>
                  </span>
                </li>
              ))}
            </ol>
          </>
        )
      }
    </Loaded>
  );
}
