import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, useCall } from "../../api.ts";
import { t } from "../../language.ts";
import { Card, Pager } from "../../parts/basics.tsx";
import { Action, act } from "../../parts/notice.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";
import { href } from "../../route.ts";
import { useAccess } from "../../session.ts";

const PAGE = 10;

/** Shown as plain text, since rendering could hide a part of what is being approved. */
function Proposal({ name }: { name: string }): JSX.Element {
  const { isOwner } = useAccess();
  return (
    <Loaded reading={useCall("skills", { name, proposed: true })}>
      {({ skills }) => {
        const { id, agent, text } = skills[0]!;
        return (
          <>
            <div class="row spread">
              <p class="meta">
                <strong>{name}</strong>
                <span>{t("Proposed by {agent}", { agent })}</span>
              </p>
              {isOwner && (
                <p class="row">
                  <Action run={() => act(call("approve_skill", { name, id, reject: true }), t("Rejected."))}>
                    {t("Reject")}
                  </Action>
                  <Action kind="primary" run={() => act(call("approve_skill", { name, id }), t("Approved."))}>
                    {t("Approve")}
                  </Action>
                </p>
              )}
            </div>
            <pre>{text}</pre>
          </>
        );
      }}
    </Loaded>
  );
}

function SkillList({ view }: { view: "proposals" | "skills" }): JSX.Element {
  const [offset, setOffset] = useState(0);
  return (
    <Loaded reading={useCall("browse", { view, limit: PAGE, offset })}>
      {({ items, next_offset }) => (
        <>
          {items.length === 0 && view === "proposals" && <Empty>{t("Nothing awaits you.")}</Empty>}
          {items.length === 0 && view === "skills" && (
            <Empty command="haima skill propose …">{t("No skills yet. Agents propose them, and so can you:")}</Empty>
          )}
          <ul class="rows">
            {items.map(({ name, text, details }) => (
              <li key={name}>
                {view === "proposals" ? (
                  <Proposal name={String(details?.skill)} />
                ) : (
                  <>
                    <a href={href("pages", { page: name! })}>{String(details?.skill)}</a>
                    <p class="muted">{text}</p>
                  </>
                )}
              </li>
            ))}
          </ul>
          <Pager offset={offset} size={PAGE} next={next_offset} go={setOffset} />
        </>
      )}
    </Loaded>
  );
}

export function Skills(): JSX.Element {
  return (
    <>
      <Card title={t("Awaiting approval")}>
        <SkillList view="proposals" />
      </Card>
      <Card title={t("Approved skills")}>
        <SkillList view="skills" />
      </Card>
    </>
  );
}
