import type { ComponentChildren, JSX } from "preact";
import { useCall } from "../../api.ts";
import { number, t } from "../../language.ts";
import { Badge, Card, Place } from "../../parts/basics.tsx";
import { Problem, withCode } from "../../parts/states.tsx";
import { href } from "../../route.ts";
import type { HostState } from "./hosts.tsx";

/** Of each kind. The rest are one link away. */
const SHOWN = 3;

function Row({ badge, children }: { badge: string; children: ComponentChildren }): JSX.Element {
  return (
    <li class="awaiting">
      <Badge name={badge} />
      <div class="row">{children}</div>
    </li>
  );
}

function Rest({ badge, total, to }: { badge: string; total: number; to: string }): JSX.Element | null {
  if (total <= SHOWN) return null;
  return (
    <Row badge={badge}>
      <a href={to}>{t("And {n} more", { n: total - SHOWN })}</a>
    </Row>
  );
}

/** All that only a person can settle, in one list. */
export function Waiting({ stopped }: { stopped: HostState[] }): JSX.Element {
  const review = useCall("library_review", { limit: SHOWN });
  const proposed = useCall("skills", { proposed: true });
  const readings = [review, proposed];
  const failure = readings.find((reading) => reading.failure)?.failure;
  const [held, skills] = [review.data?.total ?? 0, proposed.data?.skills ?? []];
  const total = stopped.length + held + skills.length;
  return (
    <Card title={t("Waiting for you")} aside={total > 0 && <span class="muted">{number(total)}</span>}>
      {failure && <Problem failure={failure} />}
      {total === 0 && readings.every(({ data }) => data) && <p class="muted">{t("Nothing awaits you.")}</p>}
      <ul class="rows">
        {stopped.map(({ host, state, fixes }) => (
          <Row key={host} badge={state}>
            <p>
              {t("{host} has stopped capturing.", { host })} {withCode(fixes.join(" "))}
            </p>
          </Row>
        ))}
        {review.data?.items.map(({ id, text, reason, project }) => (
          <Row key={id} badge={reason === "conflict" ? reason : "held"}>
            <a href={href("library", { project: project ?? undefined })}>{text}</a>
            <span class="meta">
              <Place project={project} />
            </span>
          </Row>
        ))}
        <Rest badge="held" total={held} to={href("library")} />
        {skills.slice(0, SHOWN).map(({ name, agent }) => (
          <Row key={name} badge="proposed_skill">
            <a href={href("skills")}>{name}</a>
            <span class="meta">{t("Proposed by {agent}", { agent })}</span>
          </Row>
        ))}
        <Rest badge="proposed_skill" total={skills.length} to={href("skills")} />
      </ul>
    </Card>
  );
}
