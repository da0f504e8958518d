import type { JSX } from "preact";
import type { RecapOutput } from "#server/recall/recap/output";
import { useCall } from "../../api.ts";
import { day, moment, t } from "../../language.ts";
import { Badge, Pager, Place } from "../../parts/basics.tsx";
import { DateFilter, LiveInput, StoredFilter, usePaging } from "../../parts/fields.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { hrefWith, useParams } from "../../route.ts";
import { Conversation, conversationHref } from "./conversation.tsx";

const PAGE = 15;
const MOST_UNFOLDED = 5;

function Folded({ label, children }: { label: string; children: JSX.Element[] }): JSX.Element {
  const items = <p class="meta">{children}</p>;
  if (children.length <= MOST_UNFOLDED) return items;
  return (
    <details>
      <summary class="small">{label}</summary>
      {items}
    </details>
  );
}

function Story({ asked, outcome, sources }: RecapOutput["parts"][number]): JSX.Element {
  return (
    <>
      <a class="verbatim asked" href={hrefWith({ id: sources[0] })}>
        {asked}
      </a>
      <p class="verbatim">{outcome}</p>
    </>
  );
}

function Recap({ recap }: { recap: RecapOutput }): JSX.Element {
  const { id, title, agent, project, branch, ended, unfinished, next, files, commits, parts } = recap;
  return (
    <li>
      <time dateTime={ended}>{moment(ended)}</time>
      <div class="stack recap">
        <p class="meta">
          <strong>{agent}</strong>
          <span>{title}</span>
          <Place project={project} />
          {branch && <a href={hrefWith({ branch, offset: undefined })}>{branch}</a>}
          {unfinished && <Badge name="unfinished" />}
          <a href={conversationHref(id)}>{t("Read it as it happened")}</a>
        </p>
        <Story {...recap} />
        <ul aria-label={t("Left open")}>
          {next.map((step) => (
            <li key={step}>☐ {step}</li>
          ))}
        </ul>
        <Folded label={t("Files: {n}", { n: files.length })}>
          {files.map((file) => (
            <a key={file} class="code" href={hrefWith({ file, offset: undefined })}>
              {file}
            </a>
          ))}
        </Folded>
        <Folded label={t("Commits: {n}", { n: commits.length })}>
          {commits.map((commit) => (
            <code key={commit}>{commit}</code>
          ))}
        </Folded>
        {parts.length > 0 && (
          <details>
            <summary class="small">{t("Parts: {n}", { n: parts.length })}</summary>
            {parts.map((part) => (
              <div key={part.sources[0]} class="said">
                <p>{moment(part.started)}</p>
                <Story {...part} />
              </div>
            ))}
          </details>
        )}
      </div>
    </li>
  );
}

function Days(): JSX.Element {
  const { project, since, until, file, branch } = useParams();
  const filters = { project, since, until, file, branch };
  const paging = usePaging(PAGE);
  return (
    <>
      <search class="filters">
        <LiveInput name="file" label={t("A file that was changed")} class="grow" />
        <LiveInput name="branch" label={t("Branch")} />
        <StoredFilter name="project" label={t("Project")} />
        <DateFilter name="since" label={t("From")} />
        <DateFilter name="until" label={t("To")} />
      </search>
      <Loaded reading={useCall("recap", { ...filters, limit: PAGE, offset: paging.offset })}>
        {({ conversations, next_offset }) => (
          <>
            {conversations.length === 0 &&
              (Object.values(filters).some(Boolean) ? (
                <Empty>{t("Nothing matches.")}</Empty>
              ) : (
                <Empty command="haima setup claude-code">
                  {t("No conversation has been captured yet. Connect a host:")}
                </Empty>
              ))}
            {[...Map.groupBy(conversations, ({ ended }) => day(ended))].map(([date, recaps]) => (
              <div key={date} class="card stack">
                <h2>{date}</h2>
                <ol class="timeline">
                  {recaps.map((recap) => (
                    <Recap key={recap.id} recap={recap} />
                  ))}
                </ol>
              </div>
            ))}
            <Pager {...paging} next={next_offset} />
          </>
        )}
      </Loaded>
    </>
  );
}

export function Recaps(): JSX.Element {
  const { chat } = useParams();
  return chat ? <Conversation key={chat} id={chat} /> : <Days />;
}
