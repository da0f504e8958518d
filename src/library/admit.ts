import { derivedId } from "../base/ids.ts";
import type { Db } from "../db/database.ts";
import { listHeads } from "../memories/sql.ts";
import { listProjects } from "../projects/record.ts";
import { EVERYTHING } from "../records/visibility.ts";
import type { Context } from "../runtime/context.ts";
import { overrules } from "./claims.ts";
import { addEntry, changeEntry, digestOf } from "./entries.ts";
import { type Entry, type EntryState, EXPERIENCES_FOR_A_PRINCIPLE, IN_NOTES, type Wording } from "./entry.ts";
import { experiencesOf, shorten, sourceOf, WIDEST } from "./format.ts";
import { DATE, faultOf } from "./gate.ts";
import { listEntries } from "./sql.ts";
import { topicOf } from "./words.ts";

export interface Proposal extends Wording, Pick<Entry, "origin" | "project" | "sources"> {
  /** It holds outside the project where it was said. */
  general?: boolean;
  /** `held` for words that are not the user's own. */
  state?: EntryState;
  /** Ids of entries, as a model judged. */
  replaces?: string;
  confirms?: string;
}

export interface Admission extends Verdict {
  outcome: "added" | "confirmed" | "rejected";
  superseded: Entry[];
}

/** An index line for a sentence that is kept in its speaker's words. */
export function verbatim(text: string): Pick<Wording, "topic" | "gist" | "text"> {
  return { topic: topicOf(text), gist: shorten(text.replace(DATE, "…"), WIDEST.gist), text };
}

async function confirm(context: Context, tx: Db, same: Entry[], { sources }: Proposal): Promise<boolean> {
  const isPrinciple = same.some(({ tier, state }) => tier === "principles" && state === "indexed");
  let confirmed = false;
  for (const entry of same) {
    const fresh = sources.filter(({ memory }) => !entry.sources.some((source) => source.memory === memory));
    if (fresh.length === 0) continue;
    const time = Math.max(entry.time, ...fresh.map((source) => source.time));
    const patch = { time, touched: context.now(), ...(!isPrinciple && { state: "indexed" as const }) };
    await changeEntry(
      context,
      tx,
      entry,
      "confirm",
      patch,
      fresh.map(({ memory }) => memory),
    );
    confirmed = true;
  }
  return confirmed;
}

/** With the principles that rest on it. */
export async function supersede(context: Context, tx: Db, replaced: Entry[], supersededBy: string): Promise<Entry[]> {
  if (replaced.length === 0) return [];
  const shelf = await listEntries(tx, EVERYTHING, {
    projects: replaced.map(({ project }) => project),
    states: IN_NOTES,
  });
  const bases = new Set(replaced.flatMap(({ sources }) => sources.map(({ memory }) => memory)));
  const fallen = shelf.filter(
    (entry) =>
      replaced.some(({ id }) => id === entry.id) ||
      (entry.tier === "principles" &&
        entry.id !== supersededBy &&
        entry.sources.some(({ memory }) => bases.has(memory))),
  );
  for (const entry of fallen) await changeEntry(context, tx, entry, "supersede", { state: "superseded", supersededBy });
  return fallen;
}

/** The one way into the library. It judges inside the transaction that writes, so that its view is never stale. */
export async function admit(context: Context, tx: Db, proposal: Proposal): Promise<Admission> {
  const { tier, tag, topic, gist, text, origin, sources, state = "indexed" } = proposal;
  const memory = sources.at(-1)?.memory ?? null;
  const reject = (reason: string): Admission => ({
    outcome: "rejected",
    accepted: false,
    reason,
    entry: null,
    memory,
    superseded: [],
  });

  const fault = memory ? faultOf(proposal) : "no source";
  if (fault) return reject(fault);
  const isMachineMade = origin === "rule" || origin === "model";
  if (tier === "principles" && isMachineMade && experiencesOf(proposal) < EXPERIENCES_FOR_A_PRINCIPLE)
    return reject("fewer than three experiences");
  const basis = sources.filter((source) => source.basis).map((source) => source.memory);
  const shareable = (await listHeads(tx, EVERYTHING, { ids: basis })).filter((head) => !head.private);
  if (shareable.length < basis.length) return reject("source gone");

  const isIsolated = (await listProjects(tx)).some(({ name, isolated }) => isolated && name === proposal.project);
  const shared = Boolean(proposal.general) && !isIsolated && state !== "held";
  const project = shared ? null : proposal.project;
  const digest = digestOf(text);
  const id = derivedId("l", tier, digest, ...basis);
  if ((await listEntries(tx, EVERYTHING, { ids: [id], unfounded: true })).length > 0) return reject("duplicate");

  const time = Math.max(...sources.map((source) => source.time));
  const shelf = await listEntries(tx, EVERYTHING, { projects: [project], states: IN_NOTES });
  const twins = await listEntries(tx, EVERYTHING, { projects: [project], digest });
  if (isMachineMade && twins.some((twin) => twin.state === "removed" && twin.touched >= time))
    return reject("removed by a person");
  const same = [
    ...twins.filter((twin) => IN_NOTES.includes(twin.state) || twin.state === "archived"),
    ...shelf.filter((entry) => entry.id === proposal.confirms && digestOf(entry.text) !== digest),
  ].filter((entry) => (tier === "principles" ? entry.tier === tier : entry.state !== "held" || state === "held"));
  if (same.length > 0) {
    // An agent that repeats what wake-up told it is not a second witness.
    if (state === "held" || !(await confirm(context, tx, same, proposal))) return reject("duplicate");
    return { outcome: "confirmed", accepted: true, reason: "said again", entry: same[0]!.id, memory, superseded: [] };
  }

  const rivals = state === "held" || tier === "principles" ? [] : shelf;
  const isOvertaken = rivals.some(
    (rival) =>
      rival.time > time && rival.state !== "held" && (rival.id === proposal.replaces || overrules(rival.text, text)),
  );
  if (isOvertaken) return reject("replaced by a later entry");
  const replaced = rivals.filter(
    (rival) =>
      rival.time <= time &&
      sourceOf(rival) !== memory &&
      (rival.id === proposal.replaces || overrules(text, rival.text)),
  );
  const superseded = await supersede(context, tx, replaced, id);
  await addEntry(
    context,
    tx,
    { id, tier, tag, topic, gist, text, project, state, origin, time, touched: context.now(), sources },
    shared,
  );
  const reason = state === "held" ? "held for review: not the user's words" : `by ${origin}`;
  return { outcome: "added", accepted: true, reason, entry: id, memory, superseded };
}

/** One decision of the gate. It holds no text of its own, so nothing in it outlives a purge. */
export interface Verdict {
  accepted: boolean;
  reason: string;
  entry: string | null;
  memory: string | null;
}
