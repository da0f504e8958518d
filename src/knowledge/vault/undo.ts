import { HaimaError } from "../../base/errors.ts";
import type { LoggedChange } from "../../store/records/log.ts";
import { fetchTexts } from "../../store/records/log.ts";
import { clocksOfUndo } from "../../store/records/undo.ts";
import type { Context } from "../../store/runtime/context.ts";
import { editPage, type LoggedEdit, type PageEdit } from "./edit.ts";
import { followVaults } from "./follow.ts";
import { pageRows } from "./page-sql.ts";
import { reversed } from "./rewrite.ts";

/** Takes back an edit's own lines, wherever the page is now, and leaves what others wrote since. */
export async function undoEdits(context: Context, changes: LoggedChange[]): Promise<number> {
  await followVaults(context);
  await fetchTexts(context.db, changes);
  let undone = 0;
  for (const change of changes) {
    const { target, action, after } = change;
    const logged = after as LoggedEdit | undefined;
    const [known] = await pageRows(context.db, { pages: [target] });
    // A deleted page has no row once another has taken its path.
    const row = known ?? (action === "deleted" ? logged : undefined);
    if (!row || !logged?.hunks || (logged.from && row.path !== logged.path)) continue;
    if (known?.type === "skill" && context.caller.access !== "owner") continue;
    const edit: PageEdit = {
      vault: row.vault,
      id: known ? undefined : target,
      path: logged.from ?? row.path,
      merged: clocksOfUndo(change),
      from: logged.from && row.path,
      rewrite: { how: "patch", hunks: reversed(logged.hunks), restores: action === "deleted", blank: logged.blank },
    };
    try {
      await editPage(context, edit);
      // The changes to its indexed copy are reversed with it.
      undone += 1 + logged.copies;
    } catch (error) {
      if (!(error instanceof HaimaError) || error.code.startsWith("STORE_")) throw error;
    }
  }
  return undone;
}
