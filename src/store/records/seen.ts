import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { oneLine } from "../../base/text/inert.ts";
import type { Context } from "../runtime/context.ts";
import { listChanges } from "./log.ts";
import { readRecord } from "./read.ts";

const LONGEST_NEWS = 300;

/** Refuses an action on records that have changed since the log stood at `seen`. */
export async function requireUnchanged(context: Context, ids: string[], seen: number): Promise<void> {
  const [change] = await listChanges(context.db, { targets: ids, after: seen }, "newest", 1);
  if (!change) return;
  const now = await readRecord(context, change.target, change.kind);
  // A task's last line is its newest step, and a fact's says what became of it.
  const news = now && !now.memory ? ` ${oneLine(now.text.split("\n").at(-1)!).slice(0, LONGEST_NEWS)}` : "";
  throw new HaimaError(
    "CONFLICT",
    now ? say`${change.agent} changed it after you read it.${news.toWellFormed()}` : "It changed after you read it.",
    "Nothing was done. Read it again.",
  );
}
