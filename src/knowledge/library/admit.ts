import { derivedId } from "../../base/ids.ts";
import { listHeads } from "../../memory/memories/sql.ts";
import { listProjects } from "../../memory/projects/record.ts";
import type { Db } from "../../store/db/database.ts";
import { writtenUnderLimit } from "../../store/records/log.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import { addEntry, changeEntry, digestOf } from "./entries.ts";
import { type Doubt, type Entry, EXPERIENCES_FOR_A_PRINCIPLE, STANDING, type Wording } from "./entry.ts";
import { experiencesOf, shorten, WIDEST } from "./format.ts";
import { DATE, faultOf, standsAlone } from "./gate.ts";
import { repeats, undoes } from "./reversals.ts";
import { fileEntry, rivalsOf } from "./rivals.ts";
import { listEntries, saidOf } from "./sql.ts";
import { overtakerOf, placeOf, settle } from "./succession.ts";
import { topicOf } from "./words.ts";

export interface Proposal extends Wording, Pick<Entry, "origin" | "project" | "sources" | "strength"> {
  /** It holds outside the project where it was said. */
  general?: boolean;
  /** With one, it is held for review. */
  doubt?: Doubt;
  /** It lacks only a sign that it is meant to last, which being said in another conversation is. */
  wantsRepeating?: boolean;
  /** It gives something up, and so is sure if that was a standing entry. With `only`, it is otherwise not kept. */
  switches?: "besides" | "only";
  /** Ids of entries, as a model judged. */
  replaces?: string[];
  confirms?: string;
}

export interface Admission extends Verdict {
  outcome: "added" | "held" | "confirmed" | "rejected";
  superseded: Entry[];
}

/** Past this many, saying it again only renews its date. */
const MOST_SOURCES = 30;

const HELD: Record<Doubt, string> = {
  unsure: "held for review: it may be only for the task at hand",
  not_own_words: "held for review: not the user's words",
};

/** An index line for a sentence that is kept in its speaker's words. */
export function verbatim(text: string): Pick<Wording, "topic" | "gist" | "text"> {
  return { topic: topicOf(text), gist: shorten(text.replace(DATE, "…"), WIDEST.gist), text };
}

/** Cites the proposal's sources for entries that say the same. Returns those that gained one, as they now are. */
async function confirm(
  context: Context,
  tx: Db,
  same: Entry[],
  { sources, doubt, wantsRepeating, strength }: Proposal,
): Promise<Entry[]> {
  const isPrinciple = same.some(({ tier, state }) => tier === "principles" && state === "indexed");
  const confirmed: Entry[] = [];
  for (const entry of same) {
    const fresh = sources.filter(({ memory }) => !entry.sources.some((source) => source.memory === memory));
    if (fresh.length === 0) continue;
    const all = [...entry.sources, ...fresh].sort((a, b) => a.time - b.time);
    // What might have been meant for one task is not, once it is said in another conversation.
    const isSure =
      !doubt || !entry.doubt || (wantsRepeating && standsAlone(entry.text) && experiencesOf({ sources: all }) > 1);
    const patch = {
      time: saidOf(all, entry).time,
      touched: context.now(),
      strength: entry.strength == null ? undefined : Math.max(entry.strength, strength ?? 0),
      ...(isSure && !isPrinciple && { state: "indexed" as const, doubt: null }),
    };
    await changeEntry(
      context,
      tx,
      entry,
      "confirm",
      patch,
      fresh.slice(0, Math.max(0, MOST_SOURCES - entry.sources.length)).map(({ memory }) => memory),
    );
    confirmed.push({ ...entry, ...saidOf(all, entry), ...patch, sources: all });
    await fileEntry(tx, confirmed.at(-1)!);
  }
  return confirmed;
}

function saysTheSame(entry: Entry, { tier, text, doubt, confirms, origin, replaces }: Proposal): boolean {
  if (origin === "person" && replaces?.includes(entry.id)) return false;
  const isOthers = entry.state === "held" && entry.doubt !== "unsure";
  if (tier === "principles" ? entry.tier !== tier : isOthers && doubt !== "not_own_words") return false;
  if (!STANDING.includes(entry.state)) return false;
  return (
    entry.id === confirms || digestOf(entry.text) === digestOf(text) || (origin === "rule" && repeats(text, entry.text))
  );
}

/** The one way into the library. It judges inside the transaction that writes, so that its view is never stale. */
export async function admit(context: Context, tx: Db, given: Proposal): Promise<Admission> {
  const { tier, tag, topic, gist, text, origin, sources, strength, replaces = [] } = given;
  const isMachineMade = origin === "rule" || origin === "model";
  const doubt = given.doubt ?? (isMachineMade && !standsAlone(text) ? "unsure" : undefined);
  const proposal = { ...given, doubt };
  const memory = sources.findLast(({ basis }) => basis)?.memory ?? null;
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
  if (tier === "principles" && isMachineMade && experiencesOf(proposal) < EXPERIENCES_FOR_A_PRINCIPLE)
    return reject("fewer than three experiences");
  const basis = sources.filter((source) => source.basis).map((source) => source.memory);
  const shareable = (await listHeads(tx, EVERYTHING, { ids: basis })).filter((head) => !head.private);
  if (shareable.length < basis.length) return reject("source gone");

  const isIsolated = (await listProjects(tx)).some(({ name, isolated }) => isolated && name === proposal.project);
  const shared = Boolean(proposal.general) && !isIsolated && !doubt && (await writtenUnderLimit(tx, basis)).size === 0;
  const project = shared ? null : proposal.project;
  const digest = digestOf(text);
  const id = derivedId("l", tier, digest, ...basis);
  if ((await listEntries(tx, EVERYTHING, { ids: [id], unfounded: true })).length > 0) return reject("duplicate");

  const said = saidOf(sources);
  const twins = await listEntries(tx, EVERYTHING, { projects: [project], digest });
  if (isMachineMade && twins.some((twin) => twin.state === "removed" && twin.touched >= said.time))
    return reject("removed by a person");
  const state = doubt ? "held" : "indexed";
  const entry: Entry = {
    id,
    tier,
    tag,
    topic,
    gist,
    text,
    project,
    state,
    doubt,
    strength,
    origin,
    ...said,
    touched: context.now(),
    sources,
  };
  const rivals = await rivalsOf(context, tx, entry, [...replaces, ...(proposal.confirms ? [proposal.confirms] : [])]);
  if (given.switches && given.doubt) {
    const isUndone = (rival: Entry): boolean =>
      STANDING.includes(rival.state) && !rival.doubt && placeOf(rival) <= placeOf(entry) && undoes(text, rival.text);
    if (rivals.some(isUndone)) return admit(context, tx, { ...given, doubt: undefined });
    if (given.switches === "only") return reject("it changes no entry");
  }
  const overtaker = overtakerOf(entry, rivals, replaces);
  // What is said for all projects is more than what one project has, and another project's entry is not told here.
  const same = rivals.filter((rival) => [project, null].includes(rival.project) && saysTheSame(rival, proposal));
  if (same.length > 0) {
    // An agent that repeats what wake-up told it is not a second witness.
    const confirmed = doubt === "not_own_words" ? [] : await confirm(context, tx, same, proposal);
    if (confirmed.length === 0) return reject("duplicate");
    const superseded = await settle(
      context,
      tx,
      confirmed[0]!,
      rivals.filter((rival) => !same.includes(rival)),
      replaces,
    );
    return { outcome: "confirmed", accepted: true, reason: "said again", entry: same[0]!.id, memory, superseded };
  }
  const add = async (added: Entry): Promise<void> => {
    await addEntry(context, tx, added, shared);
    await fileEntry(tx, added);
  };
  if (overtaker) {
    // It is kept as history, since it may in turn reverse something older that has yet to be read.
    if (!doubt) await add({ ...entry, state: "superseded", supersededBy: overtaker.id });
    return {
      ...reject("replaced by a later entry"),
      superseded: doubt ? [] : await settle(context, tx, { ...entry, state: "superseded" }, rivals, replaces),
    };
  }
  await add(entry);
  const superseded = await settle(context, tx, entry, rivals, replaces);
  const reason = doubt ? HELD[doubt] : `by ${origin}`;
  return { outcome: doubt ? "held" : "added", accepted: true, reason, entry: id, memory, superseded };
}

/** One decision of the gate. It holds no text of its own, so nothing in it outlives a purge. */
export interface Verdict {
  accepted: boolean;
  reason: string;
  entry: string | null;
  memory: string | null;
}
