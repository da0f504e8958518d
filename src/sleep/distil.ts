import { HOUR, MINUTE } from "../base/durations.ts";
import type { Db } from "../db/database.ts";
import { type Admission, admit, type Proposal } from "../library/admit.ts";
import { type Entry, IN_NOTES } from "../library/entry.ts";
import { sourceOf } from "../library/format.ts";
import { listEntries } from "../library/sql.ts";
import { hasSignal, ownWords } from "../library/statements.ts";
import { shortName, stemsOf } from "../library/words.ts";
import type { Memory, MemoryFilter } from "../memories/memory.ts";
import { listMemories } from "../memories/sql.ts";
import { madeElsewhere } from "../records/log.ts";
import { EVERYTHING } from "../records/visibility.ts";
import { ask, modelOf } from "./ask.ts";
import { isUser } from "./collect.ts";
import { DISTIL, EXTRACT } from "./contract.ts";
import { type Findings, findByRules, findInReply, type Part } from "./findings.ts";
import type { Run } from "./run.ts";
import { queueClaims, saveProgress } from "./sql.ts";
import type { Trail } from "./state.ts";

const MEMORIES_A_PART = 200;
const CALLS_WHEN_IDLE = 3;
const MOST_ATTEMPTS = 3;
const FIRST_RETRY_MS = 10 * MINUTE;
const LONGEST_ANSWER = 1_500;
const LINES_SHOWN = 15;

/** What the model reads of a message. An agent's answers are long, and matter less than what it was told. */
function excerptOf(run: Run, memory: Memory): string {
  const { config } = run.context;
  const limit = memory.kind === "note" || isUser(config, memory) ? config.sleep.chunk_characters : LONGEST_ANSWER;
  return ownWords(memory.text).trim().slice(0, Math.min(limit, config.sleep.chunk_characters)).toWellFormed();
}

/** The next part after the watermark, cut between messages, and the watermark that follows it. */
async function nextPart(run: Run, trail: Trail): Promise<{ part: Part; end: number }> {
  const { db, config } = run.context;
  const notes: MemoryFilter = { kinds: ["note"], project: trail.project ?? undefined, global: trail.project === null };
  const filter = trail.kind === "notes" ? notes : { chat: trail.id };
  const listed = await listMemories(db, EVERYTHING, filter, { after: trail.watermark, limit: MEMORIES_A_PART });
  const ids = listed.map(({ id }) => id);
  const others = await madeElsewhere(db, ids);
  const memories: Memory[] = [];
  // A smaller request may fit a context that the last one overran.
  let room = config.sleep.chunk_characters / 2 ** Math.min(trail.attempts, MOST_ATTEMPTS - 1);
  let end = trail.watermark;
  let isWhole = listed.length < MEMORIES_A_PART;
  for (const memory of listed.filter(({ num }) => num <= trail.newest)) {
    const isRead = !memory.private && !others.has(memory.id);
    room -= isRead ? excerptOf(run, memory).length : 0;
    if (memories.length > 0 && (room < 0 || memory.project !== memories[0]!.project)) {
      isWhole = false;
      break;
    }
    if (isRead) memories.push(memory);
    end = memory.num;
  }
  return {
    part: { project: memories[0]?.project ?? null, memories },
    end: isWhole || end === trail.watermark ? trail.newest : end,
  };
}

/** The library's lines that share most words with a part, for the model to confirm or replace. */
async function relatedLines(run: Run, { project }: Part, text: string): Promise<Entry[]> {
  const entries = await listEntries(run.context.db, EVERYTHING, { projects: [project, null], states: IN_NOTES });
  const said = stemsOf(text);
  return entries
    .filter(({ state }) => state !== "held")
    .map((entry) => ({ entry, shared: [...stemsOf(entry.text)].filter((stem) => said.has(stem)).length }))
    .sort((a, b) => b.shared - a.shared || b.entry.time - a.entry.time)
    .slice(0, LINES_SHOWN)
    .map(({ entry }) => entry);
}

async function findByModel(run: Run, trail: Trail, part: Part): Promise<Findings | { away: string }> {
  if (run.modelAway) return { away: run.modelAway };
  const messages = part.memories.map((memory, index) => ({
    n: index + 1,
    speaker: memory.speaker ?? "note",
    text: excerptOf(run, memory),
  }));
  const shown =
    trail.kind === "notes" ? [] : await relatedLines(run, part, messages.map(({ text }) => text).join("\n"));
  const library = shown.map(({ text }, index) => ({ n: index + 1, text }));
  const input = { project: part.project && shortName(part.project), library, messages };
  const answer = await ask(run.context, trail.kind === "notes" ? EXTRACT : DISTIL, input, run);
  if ("reply" in answer) return findInReply(run.context.config, part, shown, answer.reply);
  if ("away" in answer) return answer;
  return { proposals: [], claims: [], rejected: [{ reason: answer.bad, memory: part.memories[0]!.id }] };
}

/** Puts a proposal to the gate, and logs and counts what came of it. */
export async function propose(run: Run, tx: Db, proposal: Proposal): Promise<Admission> {
  const admission = await admit(run.context, tx, proposal);
  const { outcome, superseded, ...verdict } = admission;
  await run.judge(tx, verdict);
  if (outcome === "confirmed") run.counts.confirmed += 1;
  run.counts.superseded += superseded.length;
  if (verdict.accepted)
    run.show(outcome === "added" ? `add to ${proposal.tier}` : "confirm", proposal.text, verdict.memory!);
  for (const entry of superseded) run.show("supersede", entry.text, sourceOf(entry));
  return admission;
}

export async function logRejected(run: Run, tx: Db, rejected: Findings["rejected"]): Promise<void> {
  for (const { reason, memory } of rejected) await run.judge(tx, { accepted: false, reason, memory, entry: null });
}

/** Distils one part. Undefined when the trail must wait, with its watermark where it was. */
async function distilPart(run: Run, trail: Trail): Promise<Trail | undefined> {
  const { config, now } = run.context;
  const { part, end } = await nextPart(run, trail);
  const isWorthACall = part.memories.some(
    (memory) => memory.kind === "note" || hasSignal(memory.text, isUser(config, memory)),
  );
  const asksModel = isWorthACall && modelOf(run.context) !== undefined && trail.attempts < MOST_ATTEMPTS;
  if (trail.attempts >= MOST_ATTEMPTS)
    run.skip(`After ${MOST_ATTEMPTS} bad replies, rules read a part in the model's place.`);
  if (asksModel && run.dryRun) run.skip("A dry run calls no model: this is what rules alone find.");

  const found = asksModel && !run.dryRun ? await findByModel(run, trail, part) : findByRules(config, part);
  if ("away" in found) {
    run.proceed();
    run.modelAway = found.away;
    run.skip(`${found.away} Some conversations wait for a later sleep.`);
    await run.commit((tx) => saveProgress(tx, { ...trail, retryAt: now() + HOUR }));
    return undefined;
  }
  const { proposals, claims, rejected } = found;
  const isBad = rejected.length > 0 && proposals.length + claims.length === 0;
  const next = isBad
    ? { ...trail, attempts: trail.attempts + 1, retryAt: now() + FIRST_RETRY_MS * 2 ** trail.attempts }
    : { ...trail, watermark: end, attempts: 0, retryAt: 0 };
  await run.commit(async (tx) => {
    await logRejected(run, tx, rejected);
    for (const proposal of proposals) await propose(run, tx, proposal);
    await queueClaims(tx, claims);
    await saveProgress(tx, next);
    if (isBad) return;
    run.counts.read += part.memories.length;
    if (!isWorthACall && part.memories.length > 0) run.counts.filtered += 1;
    if (proposals.length + claims.length > 0) run.marks.waitingSince ??= now();
  });
  if (run.dryRun) run.claims.push(...claims);
  if (isBad) run.skip("The gate refused a whole reply; that part will be tried again.");
  return isBad ? undefined : next;
}

/** Reads each trail from its watermark on. Between deep sleeps, no one conversation gets more than a few calls. */
export async function distil(run: Run, trails: Trail[]): Promise<void> {
  for (const [index, first] of trails.entries()) {
    const lastCall = run.record.deep ? Infinity : run.counts.calls + CALLS_WHEN_IDLE;
    for (
      let trail: Trail | undefined = first;
      trail && trail.watermark < trail.newest && run.counts.calls < lastCall;
    ) {
      run.proceed();
      trail = await distilPart(run, trail);
    }
    run.context.progress({ unit: "conversations", done: index + 1, total: trails.length });
  }
}
