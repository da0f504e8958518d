import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { derivedId } from "../../base/ids.ts";
import { say } from "../../base/locale/say.ts";
import { oneLine } from "../../base/text/inert.ts";
import { ANY_STATE } from "../../memory/memories/memory.ts";
import { listHeads } from "../../memory/memories/sql.ts";
import { requireProject } from "../../memory/projects/names.ts";
import { listChanges } from "../../store/records/log.ts";
import type { Context } from "../../store/runtime/context.ts";
import { Label } from "../../store/runtime/fields.ts";
import { withLease } from "../../store/runtime/jobs.ts";
import { findJob, isLeased } from "../../store/runtime/leases.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { isoTime } from "../../store/runtime/when.ts";
import { ownerOf } from "../mining/identity.ts";
import { sleepJob } from "./job.ts";
import { Counts, RUN_STATES, type RunRecord, TRIGGERS } from "./state.ts";
import { summaryOf } from "./summary.ts";

export const RunOutput = z.object({
  id: z.string().describe("Also its batch, which `undo` takes"),
  trigger: z.enum(TRIGGERS).describe("What started it"),
  deep: z.boolean().describe("It was a deep sleep"),
  state: z.enum(RUN_STATES).describe("How far it got"),
  started: z.string().describe("When it began"),
  ended: z.string().nullable().describe("Null until it ends"),
  counts: Counts.describe("What it read, kept and spent"),
  skipped: z.array(z.string()).describe("What it left undone, and why"),
});

export function runOutput({ startedAt, endedAt, ...run }: RunRecord): z.output<typeof RunOutput> {
  const { id, trigger, deep, state, counts, skipped } = run;
  return {
    id,
    trigger,
    deep,
    state,
    started: isoTime(startedAt),
    ended: endedAt === null ? null : isoTime(endedAt),
    counts,
    skipped,
  };
}

/** Which of these memories the caller may see. Sleep reads everything, and what it shows must not. */
async function visibleAmong({ db, caller }: Context, ids: string[]): Promise<Set<string>> {
  return new Set((await listHeads(db, caller, { ids, states: ANY_STATE })).map(({ id }) => id));
}

const Output = z.object({
  run: RunOutput.nullable().describe("Null when nothing was due, or another process is at it"),
  changed: z.boolean().describe("Whether it changed anything"),
  batch: z.string().nullable().describe("For `undo`. Null when there is nothing to take back"),
  dry_run: z.boolean().describe("Nothing was written"),
  changes: z
    .array(
      z.object({
        action: z.string().describe("What was done"),
        text: z.string().describe("The line that it was done to"),
        source: z.string().describe("The id of what that was drawn from"),
      }),
    )
    .describe("The first 200"),
  report: z.string().nullable().describe("The report's path in the vault"),
});

async function isDue(context: Context): Promise<boolean> {
  const job = await findJob(context.db, sleepJob.name);
  if (!context.config.sleep.enabled || isLeased(job, context.now())) return false;
  return sleepJob.hasWork!(context, job?.watermark ?? null);
}

export const sleep = defineOperation({
  summary: "Distil conversations into the library and consolidate knowledge, now",
  access: "write",
  accessFor: ({ if_due }) => (if_due ? "write" : "owner"),
  input: z.strictObject({
    dry_run: z.boolean().default(false).describe("Show what rules would change, and change nothing"),
    if_due: z.boolean().default(false).describe("Only what the schedule says is due, as after a hook"),
  }),
  output: Output,
  commands: [{ path: "sleep", example: "--dry-run" }],
  async run({ dry_run, if_due }, context) {
    const nothing = { run: null, changed: false, batch: null, dry_run, changes: [], report: null };
    if (!if_due) requireProject(context.caller, null);
    else if (!(await isDue(context))) return nothing;
    const { sleep: runSleep } = await import("./sleep.ts");
    const options = { everything: !if_due, dryRun: dry_run };
    try {
      const { run, report = null } = await withLease(
        context,
        sleepJob.name,
        (lease) => runSleep(context, lease, options),
        if_due ? 0 : undefined,
      );
      const visible = await visibleAmong(
        context,
        run.steps.map(({ source }) => source),
      );
      const changes = run.steps.filter(({ source }) => visible.has(source));
      const [logged] = await listChanges(context.db, { batch: run.record.id }, "oldest", 1);
      const batch = logged ? run.record.id : null;
      return { run: runOutput(run.record), changed: run.didWork && !dry_run, batch, dry_run, changes, report };
    } catch (error) {
      if (if_due && error instanceof HaimaError && error.code === "STORE_BUSY") return nothing;
      throw error;
    }
  },
  render({ run, batch, dry_run, changes, report }) {
    if (!run) return say("Nothing is due.");
    return [
      `${dry_run ? "Dry run" : "Slept"}: ${summaryOf(run.counts)}`,
      ...changes.map(({ action, text, source }) => `${action} [${source}] > ${oneLine(text)}`),
      ...run.skipped,
      ...(report ? [say`Report: ${report}`] : []),
      ...(batch ? [say`To undo: haima undo ${batch}`] : []),
    ].join("\n");
  },
});

export const sleepActivity = defineOperation({
  summary: "Tell sleep that a host's turn began or ended",
  internal: true,
  access: "write",
  input: z.strictObject({
    conversation: Label.describe("The host's key for it, such as codex:th1"),
    busy: z.boolean().describe("A turn or a subagent is under way"),
  }),
  output: z.object({ known: z.boolean().describe("False until sleep has collected the conversation") }),
  async run({ conversation, busy }, context) {
    const { noteActivity } = await import("./collect.ts");
    return { known: await noteActivity(context, derivedId("c", ownerOf(context.caller, {}), conversation), busy) };
  },
  render: ({ known }) => (known ? "Noted." : "That conversation is not known yet."),
});
