import type { JSX } from "preact";
import type { OutputOf } from "../../api.ts";
import { t } from "../../language.ts";
import { Place } from "../../parts/basics.tsx";
import { withCode } from "../../parts/states.tsx";
import { EntryActions } from "./entry.tsx";

type Item = OutputOf<"library_overtaken">["entries"][number];

function fateOf({ name, kind, now }: Item["overtaken"][number]): string {
  if (now) return t("`{name}` has been renamed to `{now}`.", { name, now });
  return kind === "script"
    ? t("The script `{name}` has been removed.", { name })
    : t("`{name}` has been removed.", { name });
}

/** An entry that names what its repository no longer has. */
export function OvertakenEntry({ entry }: { entry: Item }): JSX.Element {
  return (
    <>
      <div class="grow">
        <p>{entry.text}</p>
        <p class="meta">
          <span>{withCode(entry.overtaken.map(fateOf).join(" "))}</span>
          <Place project={entry.project} />
        </p>
      </div>
      <EntryActions entry={entry} place="waiting" />
    </>
  );
}
