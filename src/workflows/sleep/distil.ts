import { DAY, HOUR, MINUTE } from "../../base/durations.ts";
import { say } from "../../base/locale/say.ts";
import { type Admission, admit, type Proposal } from "../../knowledge/library/admit.ts";
import { saveChores } from "../../knowledge/library/chores.ts";
import type { Db } from "../../store/db/database.ts";
import { modelOf } from "./ask.ts";
import { choresIn } from "./chores.ts";
import { isUser } from "./collect.ts";
import { type Findings, findByRules } from "./findings.ts";
import { MOST_ATTEMPTS, nextPart, type Part } from "./parts.ts";
import { readByModel } from "./reading.ts";
import { showSuperseded } from "./reconcile.ts";
import type { Run } from "./run.ts";
import { queueClaims, saveProgress } from "./sql.ts";
import type { Trail } from "./state.ts";
import { hasSignal } from "./statements.ts";

const CALLS_WHEN_IDLE = 3;
const FIRST_RETRY_MS = 10 * MINUTE;
/** More conversations than this are a backlog, and share calls. Fewer get their own, so that a bad reply delays only one. */
const LARGEST_UNPACKED = 8;
/** After this many refusals in one run, the fault is taken to be the provider's. */
const MOST_REFUSALS = 3;

/** Puts a proposal to the gate, and logs and counts what came of it. */
export async function propose(run: Run, tx: Db, proposal: Proposal): Promise<Admission> {
  const admission = await admit(run.context, tx, proposal);
  const { outcome, superseded, ...verdict } = admission;
  await run.judge(tx, verdict, outcome === "added" ? "accepted" : outcome);
  const action =
    outcome === "confirmed" ? "confirm" : outcome === "held" ? "hold for review" : `add to ${proposal.tier}`;
  if (verdict.accepted) run.show(action, proposal.text, verdict.memory!);
  showSuperseded(run, superseded);
  return admission;
}

export async function logRejected(run: Run, tx: Db, rejected: Findings["rejected"]): Promise<void> {
  for (const { reason, memory } of rejected)
    await run.judge(tx, { accepted: false, reason, memory, entry: null }, "rejected");
}

/** Leaves the watermarks where they are, until later. */
function postpone(
  run: Run,
  parts: Part[],
  next: (trail: Trail) => Partial<Trail>,
  rejected: Findings["rejected"] = [],
): Promise<void> {
  return run.commit(async (tx) => {
    await logRejected(run, tx, rejected);
    for (const { trail } of parts) await saveProgress(tx, { ...trail, ...next(trail) });
  });
}

/** What a model finds in these parts. Undefined when they must wait. */
async function askModel(run: Run, parts: Part[]): Promise<Findings | undefined> {
  const { now } = run.context;
  const answer = await readByModel(run, parts);
  const retry = ({ attempts }: Trail): Partial<Trail> => ({
    attempts: attempts + 1,
    retryAt: now() + FIRST_RETRY_MS * 2 ** attempts,
  });
  if ("away" in answer) {
    run.proceed();
    run.modelAway = answer;
    run.skip(`${answer.away} ${say("Some conversations wait for a later sleep.")}`);
    await postpone(run, parts, () => ({ retryAt: now() + HOUR }));
  } else if ("unread" in answer) {
    // The model has not seen this text, so no number of refusals hands it to the rules.
    if (++run.refusals >= MOST_REFUSALS) run.modelAway = { away: say("The model refuses one request after another.") };
    run.skip(`${answer.unread} ${say("That part waits, and will be tried in smaller pieces.")}`);
    await postpone(run, parts, (trail) =>
      trail.attempts + 1 < MOST_ATTEMPTS ? retry(trail) : { retryAt: now() + DAY },
    );
  } else if ("bad" in answer) {
    run.skip(say`The model gave a bad reply (${answer.bad}); that part will be tried again.`);
    await postpone(run, parts, retry, [{ reason: answer.bad, memory: parts[0]!.turns[0]?.memory.id ?? null }]);
  } else if (answer.rejected.length > 0 && answer.proposals.length + answer.claims.length === 0) {
    run.skip(say("The gate refused a whole reply; that part will be tried again."));
    await postpone(run, parts, retry, answer.rejected);
  } else return answer;
  run.hasFailed ||= !("isCapped" in answer);
  return undefined;
}

/** Distils parts of one project. Returns their trails as they then are, but for those that must wait. */
async function distilParts(run: Run, parts: Part[]): Promise<Trail[]> {
  const { config, now } = run.context;
  const turns = parts.flatMap((part) => part.turns);
  const hasModel = modelOf(run.context) !== undefined;
  const isWorthACall =
    hasModel && turns.some((turn) => turn.memory.kind === "note" || hasSignal(turn, isUser(config, turn.memory)));
  const isGivenUp = parts[0]!.trail.attempts >= MOST_ATTEMPTS;
  const asksModel = isWorthACall && !isGivenUp;
  if (isGivenUp) run.skip(say`After ${MOST_ATTEMPTS} bad replies, rules read a part in the model's place.`);
  if (asksModel && run.dryRun) run.skip(say("A dry run calls no model: this is what rules alone find."));

  const hasText = parts.some(({ size }) => size > 0);
  const found = asksModel && hasText && !run.dryRun ? await askModel(run, parts) : findByRules(config, turns);
  if (!found) return [];
  const { proposals, claims, rejected } = found;
  const chores = turns.flatMap(({ memory, opens }) => (!opens && isUser(config, memory) ? choresIn(memory) : []));
  const trails = parts.map(({ trail, end }) => ({ ...trail, watermark: end, attempts: 0, retryAt: 0 }));
  await run.commit(async (tx) => {
    await logRejected(run, tx, rejected);
    for (const proposal of proposals) await propose(run, tx, proposal);
    await queueClaims(tx, claims);
    await saveChores(tx, chores);
    for (const trail of trails) await saveProgress(tx, trail);
    run.counts.read += turns.length;
    if (hasModel && !isWorthACall && turns.length > 0) run.counts.filtered += parts.length;
    if (proposals.length + claims.length > 0) run.marks.waitingSince ??= now();
  });
  if (run.dryRun) run.claims.push(...claims);
  return trails;
}

/** Takes from the queue the conversations that fit into one request with this part. */
async function pack(run: Run, first: Part, queue: Trail[]): Promise<Part[]> {
  const isPackable = ({ kind, attempts, project }: Trail): boolean =>
    kind === "conversation" && attempts === 0 && project === first.project;
  const parts = [first];
  let room = run.context.config.sleep.chunk_characters - first.size;
  while (isPackable(first.trail) && parts.at(-1)!.end >= parts.at(-1)!.trail.newest) {
    const at = queue.findIndex(isPackable);
    const part = at < 0 ? undefined : await nextPart(run.context, queue[at]!, true);
    if (!part || part.size > room || part.project !== first.project) break;
    queue.splice(at, 1);
    parts.push(part);
    room -= part.size;
  }
  return parts;
}

/** Reads each trail from its watermark on. Between deep sleeps, no one conversation gets more than a few calls. */
export async function distil(run: Run, trails: Trail[]): Promise<void> {
  const forModel = modelOf(run.context) !== undefined && !run.dryRun;
  const queue = [...trails];
  while (queue.length > 0) {
    const lastCall = run.record.deep ? Infinity : run.counts.calls + CALLS_WHEN_IDLE;
    for (let trail = queue.shift(); trail && run.counts.calls < lastCall; ) {
      run.proceed();
      const part = await nextPart(run.context, trail, forModel);
      const parts = forModel && trails.length > LARGEST_UNPACKED ? await pack(run, part, queue) : [part];
      trail = (await distilParts(run, parts)).find(({ watermark, newest }) => watermark < newest);
    }
    run.context.progress({ unit: "conversations", done: trails.length - queue.length, total: trails.length });
  }
}
