import * as z from "zod";
import { DAY, MINUTE } from "../../base/durations.ts";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { oneLine } from "../../base/text/inert.ts";
import { dayOf } from "../../base/text/time.ts";
import { conversationTitles } from "../../memory/memories/conversations.ts";
import { requireProject } from "../../memory/projects/names.ts";
import { listChanges } from "../../store/records/log.ts";
import { notFound, readRecord } from "../../store/records/read.ts";
import type { Context } from "../../store/runtime/context.ts";
import { Label } from "../../store/runtime/fields.ts";
import { findJob, isLeased } from "../../store/runtime/leases.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { isoTime } from "../../store/runtime/when.ts";
import { sleepJob } from "./job.ts";
import { RunOutput, runOutput } from "./operations.ts";
import { listDays, listRuns, listVerdicts, recentConversations, tokensOn } from "./sql.ts";
import { ACTIVITY_STATES } from "./state.ts";
import { summaryOf } from "./summary.ts";

const DAYS_SHOWN = 30;
const ROWS_OF_A_RUN = 200;
const LONGEST_TEXT = 300;

const PastRun = RunOutput.extend({
  changes: z.int().describe("How many it made"),
  undone: z.boolean().describe("They were taken back"),
});

async function pastRuns(
  { db }: Context,
  id: string | undefined,
  limit: number,
  offset = 0,
): Promise<z.output<typeof PastRun>[]> {
  return (await listRuns(db, id, limit, offset)).map((run) => ({
    ...runOutput(run),
    changes: run.changes,
    undone: run.undone,
  }));
}

function runLine({ id, started, trigger, state, undone, counts }: z.output<typeof PastRun>): string {
  return `${id} ${started} ${trigger}, ${undone ? "undone" : state}: ${summaryOf(counts)}`;
}

export const sleepStatus = defineOperation({
  summary: "Show sleep's conversations, runs, schedule and token meter",
  access: "read",
  input: z.strictObject({
    limit: z.int().min(1).max(200).default(10).describe("Conversations and runs to list"),
    offset: z.int().min(0).default(0).describe("How many to skip"),
  }),
  output: z.object({
    enabled: z.boolean().describe("Whether sleep runs by itself"),
    running: z.boolean().describe("A run is under way"),
    last_error: z.string().nullable().describe("Why the last run failed"),
    model: z.string().nullable().describe("The model that it asks; null for rules alone"),
    tokens: z
      .object({ today: z.int().describe("Spent today"), cap: z.int().describe("The most for a day") })
      .describe("The model's meter"),
    next_night: z.string().nullable().describe("When the next scheduled deep sleep is"),
    waiting_since: z.string().nullable().describe("When the oldest thing that deep sleep has not seen arrived"),
    conversations: z
      .array(
        z.object({
          id: z.string().describe("For `get`"),
          title: z.string().nullable().describe("Its title"),
          project: z.string().nullable().describe("Null when it is global"),
          agent: z.string().describe("The agent that holds it"),
          state: z.enum(ACTIVITY_STATES).describe("Whether it still goes on"),
          active: z.string().describe("Its last activity"),
          distil_at: z.string().nullable().describe("When it falls due; null when all of it is distilled"),
          attempts: z.int().describe("Bad replies to its next part"),
        }),
      )
      .describe("Those that it watches"),
    runs: z.array(PastRun).describe("The latest runs"),
    days: z
      .array(
        z.object({
          day: z.string().describe("The date"),
          calls: z.int().describe("Calls to the model"),
          tokens: z.int().describe("Tokens spent"),
          accepted: z.int().describe("Entries that passed the gate"),
          rejected: z.int().describe("Entries that did not"),
        }),
      )
      .describe("What was spent and kept, by day"),
  }),
  commands: [{ path: "sleep status" }],
  async run({ limit, offset }, context) {
    const { db, config, caller } = context;
    requireProject(caller, null);
    const [{ marksOf, nextNight }, { modelOf }] = await Promise.all([import("./schedule.ts"), import("./ask.ts")]);
    const now = context.now();
    const job = await findJob(db, sleepJob.name);
    const trails = await recentConversations(db, caller, limit, offset);
    const titles = await conversationTitles(
      db,
      trails.map(({ id }) => id),
    );
    const iso = (time: number | null | undefined): string | null => (typeof time === "number" ? isoTime(time) : null);
    return {
      enabled: config.sleep.enabled,
      running: isLeased(job, now),
      last_error: job?.lastError ?? null,
      model: modelOf(context)?.model ?? null,
      tokens: { today: await tokensOn(db, dayOf(now, config.time_zone)), cap: config.sleep.daily_tokens },
      next_night: iso(nextNight(config, now)),
      waiting_since: iso(marksOf(job?.watermark ?? null).waitingSince),
      conversations: trails.map(({ id, project, agent, state, activeAt, newest, watermark, retryAt, attempts }) => ({
        id,
        title: titles.get(id) ?? null,
        project,
        agent,
        state,
        active: isoTime(activeAt),
        distil_at:
          newest > watermark ? isoTime(Math.max(retryAt, activeAt + config.sleep.idle_minutes * MINUTE)) : null,
        attempts,
      })),
      runs: await pastRuns(context, undefined, limit, offset),
      days: await listDays(db, dayOf(now - DAYS_SHOWN * DAY, config.time_zone)),
    };
  },
  render: ({ enabled, running, last_error, model, tokens, next_night, conversations, runs }) =>
    [
      `${say(running ? "Sleep is running." : enabled ? "Sleep is on." : "Sleep is off.")}${enabled && next_night ? say` Next night: ${next_night}.` : ""}`,
      model ? `Model: ${model}. Tokens today: ${tokens.today} of ${tokens.cap}.` : say("No model: rules alone."),
      ...(last_error ? [say`Last error: ${last_error}`] : []),
      ...conversations.map(({ id, title, state, active, distil_at }) =>
        oneLine(
          `[${id}] ${state}, last active ${active}, ${distil_at ? `due ${distil_at}` : "distilled"} ${title ?? ""}`,
        ),
      ),
      ...runs.map(runLine),
    ].join("\n"),
});

async function wordingOf(context: Context, id: string | null): Promise<string | null> {
  const found = id && (await readRecord(context, id));
  return found ? oneLine(found.text.split("\n\n")[0]!.slice(0, LONGEST_TEXT)).toWellFormed() : null;
}

export const sleepRun = defineOperation({
  summary: "Show one sleep: what it changed, and why the gate accepted or refused each entry",
  access: "read",
  input: z.strictObject({
    id: Label.optional().describe("The run; the latest unless given"),
    offset: z.int().min(0).default(0).describe("Changes and verdicts to pass over"),
  }),
  output: PastRun.extend({
    next_offset: z.int().nullable().describe("Where the next page starts; null at the end"),
    changed: z
      .array(
        z.object({
          kind: z.string().describe("The kind of record"),
          target: z.string().describe("Its id"),
          action: z.string().describe("What was done"),
          text: z.string().nullable().describe("What it says"),
        }),
      )
      .describe("The records that it changed"),
    verdicts: z
      .array(
        z.object({
          accepted: z.boolean().describe("It passed the gate"),
          reason: z.string().describe("Why, or why not"),
          entry: z.string().nullable().describe("The proposed line"),
          source: z.string().nullable().describe("The id of what it was drawn from"),
          text: z.string().nullable().describe("The entry or else its source, if the caller may see it"),
        }),
      )
      .describe("What the gate decided"),
  }),
  commands: [{ path: "sleep show", args: ["id"], example: "ID" }],
  async run({ id, offset }, context) {
    requireProject(context.caller, null);
    const [run] = await pastRuns(context, id, 1);
    if (!run)
      throw id ? notFound(id) : new HaimaError("NOT_FOUND", "There has been no sleep yet.", "Run `haima sleep`.");
    const changes = (await listChanges(context.db, { batch: run.id }, "oldest", offset + ROWS_OF_A_RUN + 1)).slice(
      offset,
    );
    const judged = await listVerdicts(context.db, run.id, ROWS_OF_A_RUN + 1, offset);
    const changed = [];
    for (const { kind, target, action } of changes.slice(0, ROWS_OF_A_RUN))
      changed.push({ kind, target, action, text: await wordingOf(context, target) });
    const verdicts = [];
    for (const { memory, ...verdict } of judged.slice(0, ROWS_OF_A_RUN))
      verdicts.push({ ...verdict, source: memory, text: await wordingOf(context, verdict.entry ?? memory) });
    const hasMore = Math.max(changes.length, judged.length) > ROWS_OF_A_RUN;
    return { ...run, changed, verdicts, next_offset: hasMore ? offset + ROWS_OF_A_RUN : null };
  },
  render: (run) =>
    [
      runLine(run),
      ...run.skipped,
      ...run.changed.map(
        ({ kind, target, action, text }) => `${action} ${kind} [${target}]${text ? ` > ${text}` : ""}`,
      ),
      ...run.verdicts
        .filter(({ accepted }) => !accepted)
        .map(
          ({ reason, source, text }) =>
            say`refused, ${say(reason)}${source ? ` [${source}]` : ""}${text ? ` > ${text}` : ""}`,
        ),
      ...(run.next_offset ? [`More at offset ${run.next_offset}.`] : []),
    ].join("\n"),
});
