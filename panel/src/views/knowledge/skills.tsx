import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Call, type OutputOf, useCall } from "../../api.ts";
import { t } from "../../language.ts";
import { Action } from "../../parts/action.tsx";
import { Card, Pager } from "../../parts/basics.tsx";
import { Difference } from "../../parts/differences.tsx";
import { usePaging } from "../../parts/fields.tsx";
import { act } from "../../parts/notice.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { href } from "../../route.ts";
import { useAccess } from "../../session.ts";
import { PageActions } from "./page-actions.tsx";

type Skill = OutputOf<"skills">["skills"][number];

const PAGE = 10;

/**
 * Shown as plain text, since rendering could hide a part of what is being approved. The text that was first shown
 * stays until the person asks for a newer one, and a decision names that version.
 */
function Proposal({ latest, old }: { latest: Skill; old?: Skill }): JSX.Element {
  const { isOwner } = useAccess();
  const [read, setRead] = useState(latest);
  const { id, name, agent, version, text = "" } = read;
  const on = old ? [id, old.id] : [id];
  const decide = (reject: boolean, done: string) => (call: Call) =>
    act(call("approve_skill", { name, version, reject }), done);
  return (
    <>
      <div class="row spread">
        <p class="meta">
          <strong>{name}</strong>
          <span>{t("Proposed by {agent}", { agent })}</span>
        </p>
        {isOwner && (
          <p class="row">
            <Action on={on} run={decide(true, t("Rejected “{name}”.", { name }))}>
              {t("Reject")}
            </Action>
            <Action on={on} kind="primary" run={decide(false, t("Approved “{name}”.", { name }))}>
              {t("Approve")}
            </Action>
          </p>
        )}
      </div>
      {latest.version !== version && (
        <p class="banner warn row spread">
          {t("It was rewritten after this text was shown. Read the new text before you decide.")}
          <button type="button" onClick={() => setRead(latest)}>
            {t("Show the new text")}
          </button>
        </p>
      )}
      {old && (
        <p class="banner warn">{t("This replaces the approved skill of the same name. The changes are marked.")}</p>
      )}
      {old ? <Difference before={old.text!} after={text} /> : <pre>{text}</pre>}
    </>
  );
}

function Proposed({ name, replaces }: { name: string; replaces: boolean }): JSX.Element | null {
  const old = useCall("skills", replaces ? { name } : undefined);
  const proposed = useCall("skills", { name, proposed: true });
  // It was decided on, and the list is about to say so.
  if (proposed.failure?.code === "NOT_FOUND") return null;
  // No button is offered before both are there to compare.
  return (
    <Loaded reading={replaces && !old.data ? old : proposed}>
      {({ skills }) => <Proposal latest={skills[0]!} old={old.data?.skills[0]} />}
    </Loaded>
  );
}

function Approved({ skill: { name, page, description } }: { skill: Skill }): JSX.Element {
  return (
    <div class="row spread">
      <div class="grow">
        <a href={href("pages", { page })}>{name}</a>
        <p class="muted">{description}</p>
      </div>
      <Loaded reading={useCall("read_page", { page })}>{(data) => <PageActions page={data} />}</Loaded>
    </div>
  );
}

function SkillList({
  skills,
  name,
  item,
}: {
  skills: Skill[];
  name: string;
  item(skill: Skill): JSX.Element;
}): JSX.Element {
  const paging = usePaging(PAGE, name);
  const end = paging.offset + PAGE;
  return (
    <>
      <ul class="rows">
        {skills.slice(paging.offset, end).map((skill) => (
          <li key={skill.name}>{item(skill)}</li>
        ))}
      </ul>
      <Pager {...paging} next={skills.length > end ? end : null} />
    </>
  );
}

export function Skills(): JSX.Element {
  const proposed = useCall("skills", { proposed: true });
  return (
    <Loaded reading={useCall("skills", {})}>
      {({ skills: approved }) => (
        <>
          <Card title={t("Awaiting approval")}>
            <Loaded reading={proposed}>
              {({ skills }) =>
                skills.length === 0 ? (
                  <Empty>{t("Nothing awaits you.")}</Empty>
                ) : (
                  <SkillList
                    name="proposals"
                    skills={skills}
                    item={({ name }) => <Proposed name={name} replaces={approved.some((old) => old.name === name)} />}
                  />
                )
              }
            </Loaded>
          </Card>
          <Card title={t("Approved skills")}>
            {approved.length === 0 && (
              <Empty command="haima skill propose …">{t("No skills yet. Agents propose them, and so can you:")}</Empty>
            )}
            <SkillList name="skills" skills={approved} item={(skill) => <Approved skill={skill} />} />
          </Card>
        </>
      )}
    </Loaded>
  );
}
