import type { JSX } from "preact";
import type { OutputOf } from "../../api.ts";
import { moment, t } from "../../language.ts";
import { Action } from "../../parts/action.tsx";
import { Marked } from "../../parts/differences.tsx";
import { act } from "../../parts/notice.tsx";
import { href, hrefWith } from "../../route.ts";
import { useAccess } from "../../session.ts";
import { KeepVersion } from "../memories/actions.tsx";

type Conflict = OutputOf<"conflicts">["conflicts"][number];

function DeleteCopy({ id, page }: { id: string; page: string }): JSX.Element {
  return (
    <Action on={[id]} run={(call) => act(call("delete_page", { page }), t("Deleted “{name}”.", { name: page }))}>
      {t("Delete this copy")}
    </Action>
  );
}

/** What two machines wrote at once, side by side, with the words marked in which they differ. */
export function Sides({ kind, sides }: Conflict): JSX.Element {
  const { canWrite, isOwner } = useAccess();
  return (
    <>
      <p class="muted small whole">
        {kind === "page"
          ? t("Two machines edited this page at once. Put what you need into it, and delete the copy.")
          : t("Two machines corrected one memory. Agents are told both until you keep one.")}
      </p>
      <div class="pair versions whole">
        {sides.map(({ id, text, agent, time, page }, at) => (
          <div key={id} class="said stack">
            <a href={page ? href("pages", { page }) : hrefWith({ id })}>
              {page ?? agent} · {moment(time)}
            </a>
            <Marked text={text} other={sides[at === 0 ? 1 : 0]?.text ?? text} as="mark" />
            <p class="row actions">
              {page
                ? isOwner && at > 0 && <DeleteCopy id={id} page={page} />
                : canWrite && <KeepVersion id={id} text={text} />}
            </p>
          </div>
        ))}
      </div>
    </>
  );
}
