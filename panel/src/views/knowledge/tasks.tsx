import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, type OutputOf, useCall } from "../../api.ts";
import { t, word } from "../../language.ts";
import { Badge, Pager, When } from "../../parts/basics.tsx";
import { StoredFilter } from "../../parts/fields.tsx";
import { Action, act } from "../../parts/notice.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { useParams } from "../../route.ts";
import { useAccess } from "../../session.ts";

type Task = OutputOf<"task">["tasks"][number];

const STATUSES: Task["status"][] = ["pending", "in_progress", "review", "done"];
const PAGE = 15;

function TaskCard({ task }: { task: Task }): JSX.Element {
  const { id, title, description, criteria, status, priority, agent, assignee, claimed_by, history, lapsed } = task;
  const { canWrite } = useAccess();
  return (
    <details class="card task">
      <summary>
        <strong>{title}</strong>
        <span class="meta">
          <Badge name={priority} />
          {lapsed && <Badge name="lapsed" />}
          <span>
            {agent} → {claimed_by ?? assignee ?? t("anyone")}
          </span>
        </span>
      </summary>
      <div class="stack small">
        {description && <p class="verbatim">{description}</p>}
        {criteria.map((criterion) => (
          <p key={criterion}>☐ {criterion}</p>
        ))}
        {history.slice(-PAGE).map((step) => (
          <p key={step.time + step.status} class="muted">
            <When time={step.time} /> · {step.agent} · {word(step.status)} {step.note && `· ${step.note}`}
          </p>
        ))}
        {canWrite && status === "review" && (
          <Action run={() => act(call("task", { action: "update", id, status: "done" }), t("Saved."))}>
            {t("Mark as done")}
          </Action>
        )}
      </div>
    </details>
  );
}

function Column({ status, project }: { status: Task["status"]; project: string | undefined }): JSX.Element {
  const [offset, setOffset] = useState(0);
  return (
    <section class="column" aria-label={word(status)}>
      <h2>{word(status)}</h2>
      <Loaded reading={useCall("task", { action: "list", status, project, limit: PAGE, offset })}>
        {({ tasks, next_offset }) => (
          <>
            {tasks.length === 0 && <p class="muted small">{t("None yet.")}</p>}
            {tasks.map((task) => (
              <TaskCard key={task.id} task={task} />
            ))}
            <Pager offset={offset} size={PAGE} next={next_offset} go={setOffset} />
          </>
        )}
      </Loaded>
    </section>
  );
}

export function Tasks(): JSX.Element {
  const { project } = useParams();
  const { data } = useCall("task", { action: "list", all: true, limit: 1 });
  if (data?.tasks.length === 0 && !project) {
    return <Empty command="haima task create …">{t("No tasks yet. Agents create them, and so can you:")}</Empty>;
  }
  return (
    <>
      <div class="filters">
        <StoredFilter name="project" label={t("Project")} />
      </div>
      <div class="board">
        {STATUSES.map((status) => (
          <Column key={status + project} status={status} project={project} />
        ))}
      </div>
    </>
  );
}
