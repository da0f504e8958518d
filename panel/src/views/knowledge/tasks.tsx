import type { JSX } from "preact";
import { useCall } from "../../api.ts";
import { t, word } from "../../language.ts";
import { Pager } from "../../parts/basics.tsx";
import { StoredFilter, usePaging } from "../../parts/fields.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { hrefWith, useParams } from "../../route.ts";
import { type Task, TaskByline } from "./task.tsx";

const STATUSES: Task["status"][] = ["pending", "in_progress", "review", "done"];
const PAGE = 15;

function Column({ status, project }: { status: Task["status"]; project: string | undefined }): JSX.Element {
  const paging = usePaging(PAGE, status);
  return (
    <section class="column" aria-label={word(status)}>
      <h2>{word(status)}</h2>
      <Loaded reading={useCall("task", { action: "list", status, project, limit: PAGE, offset: paging.offset })}>
        {({ tasks, next_offset }) => (
          <>
            {tasks.length === 0 && <p class="muted small">{t("None yet.")}</p>}
            {tasks.map((task) => (
              <a key={task.id} class="card task" href={hrefWith({ id: task.id })}>
                <strong>{task.title}</strong>
                <TaskByline task={task} />
              </a>
            ))}
            <Pager {...paging} next={next_offset} />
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
