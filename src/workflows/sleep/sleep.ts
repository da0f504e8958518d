import { say } from "../../base/locale/say.ts";
import { dayOf } from "../../base/text/time.ts";
import { staleInTides } from "../../knowledge/library/drawn-facts.ts";
import { sourceOf } from "../../knowledge/library/format.ts";
import { appendReport, publishLibrary } from "../../knowledge/library/publish.ts";
import { followSources, keepInCaps } from "../../knowledge/library/upkeep.ts";
import { followVaults } from "../../knowledge/vault/follow.ts";
import { lintPages } from "../../knowledge/vault/lint.ts";
import { indexGap, rebuildIndex } from "../../memory/memories/reindex.ts";
import { lastChange, listChanges } from "../../store/records/log.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { Lease } from "../../store/runtime/jobs.ts";
import { modelOf } from "./ask.ts";
import { collect, probe } from "./collect.ts";
import { distil } from "./distil.ts";
import { mergeDuplicates } from "./duplicates.ts";
import { followFacts, writeClaims } from "./facts.ts";
import { notify } from "./notify.ts";
import { drawPrinciples } from "./principles.ts";
import { reconcileEntries, reconcileNotes } from "./reconcile.ts";
import { rejudge } from "./rejudge.ts";
import { OutOfTime, Run } from "./run.ts";
import { deepTrigger, idleTrails, situationOf } from "./schedule.ts";
import { markInterrupted, saveRun, waitingTrails } from "./sql.ts";
import type { RunState } from "./state.ts";
import { reportOf } from "./summary.ts";

const CHANGES_LOOKED_AT = 1_000;

export interface SleepOptions {
  /** Everything, now. Otherwise only what the schedule says is due. */
  everything: boolean;
  /** Every conversation that waits, idle or not, and none of deep sleep's work. */
  isBacklog?: boolean;
  dryRun?: boolean;
}

/** False when the vault is not here. */
async function publish(run: Run): Promise<boolean> {
  const written = run.dryRun ? 0 : await publishLibrary(run.context);
  if (written === undefined)
    run.skip(say("The vault is not on this machine, so the library's files were not written."));
  run.counts.pages += written ?? 0;
  return written !== undefined;
}

async function tidy(run: Run): Promise<void> {
  await run.commit(async (tx) => {
    for (const { entry, state } of await keepInCaps(run.context, tx)) {
      run.counts[state === "indexed" ? "promoted" : "demoted"] += 1;
      run.show(
        state === "indexed" ? "promote" : state === "demoted" ? "demote" : "archive",
        entry.text,
        sourceOf(entry),
      );
    }
  });
}

async function inspect(run: Run): Promise<void> {
  const { context, counts } = run;
  counts.lint = (await lintPages(context, { fix: false })).findings.length;
  counts.index_gaps = await indexGap(context.db);
  if (counts.index_gaps > 0 && !run.dryRun) await rebuildIndex(context, context.progress);
}

async function work(run: Run, { everything, isBacklog }: SleepOptions): Promise<void> {
  const { context, record, marks } = run;
  const step = async (name: string, action: (run: Run) => Promise<unknown>): Promise<void> => {
    run.proceed();
    run.announce(name);
    await action(run);
  };
  const [since, tidied] = [marks.tidied, await lastChange(context.db)];
  // First, since what a person wrote into the library's files is new evidence too.
  await step("adopt", publish);
  await run.commit((tx) => followSources(context, tx));
  await step("review", rejudge);
  await step("arrivals", reconcileEntries);
  await step("collect", collect);
  await step("probe", probe);
  marks.tidied = tidied;
  const trigger = everything
    ? "manual"
    : !isBacklog && deepTrigger(context.config, await situationOf(context.db, marks), context.now());
  if (trigger) Object.assign(record, { trigger, deep: true });
  await step("distil", async () =>
    distil(run, await (trigger || isBacklog ? waitingTrails(context.db) : idleTrails(context))),
  );
  await step("notes", () => reconcileNotes(run, since));
  if (!trigger) return followFacts(run, await staleInTides(context.db));
  if (!modelOf(context))
    run.skip(say("No model is set, so rules alone read what was said, and only repeated guidance became principles."));
  if (marks.waitingSince !== null) await step("principles", drawPrinciples);
  await step("facts", async () => {
    await followVaults(context);
    await writeClaims(run);
    await followFacts(run, await staleInTides(context.db));
  });
  await step("duplicates", mergeDuplicates);
  await step("inspect", inspect);
  marks.waitingSince = null;
}

async function finish(run: Run, state: RunState): Promise<string | undefined> {
  const { context, record } = run;
  run.announce("tidy");
  await tidy(run);
  const isPublished = await publish(run);
  // Its own changes are no reason to run again; files that wait for the server that keeps the vault are.
  const since = await listChanges(context.db, { after: run.marks.tidied }, "oldest", CHANGES_LOOKED_AT);
  if (since.every(({ batch }) => batch === record.id)) run.marks.tidied = since.at(-1)?.seq ?? run.marks.tidied;
  if (!isPublished) run.marks.tidied = 0;
  Object.assign(record, { state, endedAt: context.now() });
  await run.commit();
  if (!record.deep || !run.didWork || run.dryRun) return undefined;
  run.announce("report");
  for (const failure of await notify(context.config, record)) run.skip(failure);
  const report = await appendReport(context, dayOf(record.startedAt, context.config.time_zone), reportOf(record));
  await run.commit();
  return report;
}

/** One sleep, under the job's lease. Each step commits as it goes, so the next run carries on wherever this one ends. */
export async function sleep(
  request: Context,
  lease: Lease,
  options: SleepOptions,
): Promise<{ run: Run; report: string | undefined }> {
  const { dryRun = false } = options;
  const run = new Run(request, lease, dryRun);
  await run.note(markInterrupted);
  try {
    await work(run, options);
  } catch (error) {
    if (error instanceof OutOfTime) {
      run.skip(
        say`It stopped at the limit of ${request.config.sleep.limit_minutes} minutes; the next sleep carries on.`,
      );
      return { run, report: await finish(run, "timed_out") };
    }
    Object.assign(run.record, { state: lease.signal.aborted ? "interrupted" : "failed", endedAt: request.now() });
    // The marks in memory may be ahead of what was committed, so only the record is saved.
    if (run.didWork && !dryRun) await request.db.write((tx) => saveRun(tx, run.record)).catch(() => undefined);
    throw error;
  }
  return { run, report: await finish(run, run.hasFailed ? "failed" : "done") };
}
