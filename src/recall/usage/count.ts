import { DAY } from "../../base/durations.ts";
import { randomId } from "../../base/ids.ts";
import type { Context } from "../../store/runtime/context.ts";
import { type Save, writeBehindOf } from "../../store/runtime/write-behind.ts";
import { dropUsageBefore, saveUsage, type UsageRow, wasPurgeSince, withoutPurgedProjects } from "./sql.ts";

/** Whoever purges something soon searches for it, to see that it is gone. Keeping that query would bring it back. */
const SILENCE_AFTER_PURGE = DAY;

const save: Save<UsageRow> = async (tx, waiting, { config, now }) => {
  const rows = await withoutPurgedProjects(tx, waiting);
  const asked = rows.find(({ query }) => query);
  const isSilent = asked && (await wasPurgeSince(tx, asked.time - SILENCE_AFTER_PURGE));
  await saveUsage(tx, isSilent ? rows.map((row) => ({ ...row, query: null })) : rows);
  await dropUsageBefore(tx, now() - config.usage.days * DAY);
};

export interface Usage {
  kind: UsageRow["kind"];
  tokens?: number;
  /** The query of a search that found nothing likely to answer. */
  missed?: string;
  /** The project that was asked about, if not the caller's. */
  project?: string;
}

export async function countUsage(context: Context, { kind, tokens = 0, missed, project }: Usage): Promise<void> {
  const { config, caller } = context;
  if (!config.usage.enabled || caller.isOnlooker) return;
  const query = missed === undefined ? null : await (await import("./queries.ts")).queryToKeep(context, missed);
  const id = randomId("u");
  writeBehindOf(context).add(save, id, {
    id,
    time: context.now(),
    kind,
    agent: caller.agent,
    project: project ?? (caller.projects ? caller.projects[0] : caller.place.project) ?? null,
    weak: Number(missed !== undefined),
    tokens,
    query,
  });
}
