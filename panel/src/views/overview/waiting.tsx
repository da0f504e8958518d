import type { ComponentChildren, JSX } from "preact";
import { type OutputOf, useCall } from "../../api.ts";
import { number, t } from "../../language.ts";
import { Badge, Card, More, Place } from "../../parts/basics.tsx";
import { useLimit } from "../../parts/fields.tsx";
import { Problem, Seen, withCode } from "../../parts/states.tsx";
import { href } from "../../route.ts";
import { EntryActions } from "../library/entry.tsx";
import { OvertakenEntry } from "../library/overtaken.tsx";
import { Sides } from "./conflict.tsx";
import type { HostState } from "./hosts.tsx";

/** Of each kind. The rest are one link away. */
const SHOWN = 3;
const MOST_CONFLICTS = 1_000;

const WAITING = "waiting";

export function showWaiting(): void {
  document.getElementById(WAITING)!.focus();
}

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

/** A conflict is settled in the library, where both sides show. */
function Held({ item }: { item: OutputOf<"library_review">["items"][number] }): JSX.Element {
  const { text, reason, project } = item;
  return (
    <Row badge={reason === "conflict" ? reason : "held"}>
      <div class="grow">
        <p>{text}</p>
        <p class="meta">
          <Place project={project} />
          <a href={href("library", { project: project ?? undefined })}>{t("Review it beside its source")}</a>
        </p>
      </div>
      {reason !== "conflict" && <EntryActions entry={item} place="waiting" />}
    </Row>
  );
}

/** All that only a person can settle, in one list. */
export function Waiting({ stopped }: { stopped: HostState[] }): JSX.Element {
  const review = useCall("library_review", { limit: SHOWN });
  const proposed = useCall("skills", { proposed: true });
  const { limit, more } = useLimit(SHOWN, "conflicts");
  const disputed = useCall("conflicts", { limit: Math.min(limit, MOST_CONFLICTS) });
  const outdated = useCall("library_overtaken", {});
  const lines = useLimit(SHOWN, "overtaken");
  const overtaken = outdated.data?.entries ?? [];
  const readings = [disputed, review, proposed, outdated];
  const failure = readings.find((reading) => reading.failure)?.failure;
  const [held, skills] = [review.data?.total ?? 0, proposed.data?.skills ?? []];
  const conflicts = disputed.data?.total ?? 0;
  const total = stopped.length + conflicts + held + skills.length + overtaken.length;
  return (
    <Card title={t("Waiting for you")} aside={total > 0 && <span class="muted">{number(total)}</span>}>
      {failure && <Problem failure={failure} />}
      {total === 0 && readings.every(({ data }) => data) && <p class="muted">{t("Nothing awaits you.")}</p>}
      <ul class="rows" id={WAITING} tabIndex={-1}>
        {stopped.map(({ host, state, fixes }) => (
          <Row key={host} badge={state}>
            <p>
              {t("{host} has stopped capturing.", { host })} {withCode(fixes.join(" "))}
            </p>
          </Row>
        ))}
        <Seen.Provider value={disputed.seen}>
          {disputed.data?.conflicts.map((conflict) => (
            <Row key={conflict.sides[0]!.id} badge="sync_conflict">
              <Sides {...conflict} />
            </Row>
          ))}
        </Seen.Provider>
        {conflicts > limit && (
          <li>
            <More more={more} />
          </li>
        )}
        <Seen.Provider value={review.seen}>
          {review.data?.items.map((item) => (
            <Held key={item.id} item={item} />
          ))}
        </Seen.Provider>
        <Rest badge="held" total={held} to={href("library")} />
        {skills.slice(0, SHOWN).map(({ name, agent }) => (
          <Row key={name} badge="proposed_skill">
            <a href={href("skills")}>{name}</a>
            <span class="meta">{t("Proposed by {agent}", { agent })}</span>
          </Row>
        ))}
        <Rest badge="proposed_skill" total={skills.length} to={href("skills")} />
        <Seen.Provider value={outdated.seen}>
          {overtaken.slice(0, lines.limit).map((entry) => (
            <Row key={entry.id} badge="overtaken">
              <OvertakenEntry entry={entry} />
            </Row>
          ))}
        </Seen.Provider>
        {overtaken.length > lines.limit && (
          <li>
            <More more={lines.more} />
          </li>
        )}
      </ul>
    </Card>
  );
}
