import { isAbsolute } from "node:path";
import { describePage, PROPOSALS, projectFinder, SKILLS } from "../../knowledge/vault/describe.ts";
import { isOwnPagePath } from "../../knowledge/vault/export-merge.ts";
import type { TravellingPage } from "../../knowledge/vault/page.ts";
import { digestOf, OCEAN } from "../../knowledge/vault/page.ts";
import { pageRows, strangersCited } from "../../knowledge/vault/page-sql.ts";
import { purgePages } from "../../knowledge/vault/purge.ts";
import { isUnder, oceanOf } from "../../knowledge/vault/vaults.ts";
import { plainText } from "../../knowledge/vault/write.ts";
import { ANY_STATE } from "../../memory/memories/memory.ts";
import { listHeads } from "../../memory/memories/sql.ts";
import { memoryTable } from "../../memory/memories/table.ts";
import { NEVER_SET } from "../../store/records/clock.ts";
import type { Column, Fields, Incoming, RecordKind } from "../../store/records/kind.ts";
import { idOf, sourcesOf } from "../../store/records/kind.ts";
import { entombedIds, isPurgeable, purgeRecords, relaying } from "../../store/records/purge.ts";
import { findRecords, updateRecords } from "../../store/records/rows.ts";
import { idDigest, type Tombstone } from "../../store/records/tombstones.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import { isScratch } from "./parcel.ts";
import type { Session } from "./session.ts";
import { findMarks, heldOutside, saveMarks } from "./sql.ts";

const PERSONAS = ["user", "agent"];
/** An entry in one of these reaches agents, or does so again by itself when its successor falls. */
const APPROVED = ["indexed", "demoted", "archived", "superseded"];

/** Whether a record may be merged. `held` may, and waits for approval; `known` has nothing to add. */
export type Admission = "admitted" | "held" | "known" | "refused";

export function projectColumns({ columns }: RecordKind): Column[] {
  return columns.filter(({ isProject }) => isProject);
}

/**
 * A kind that can belong to one project: by its own fields, by its sources, or as a page does.
 * Scratch space stays out, since a teammate's agent goes by the same name as one here.
 */
export function concernsTeams(kind: RecordKind): boolean {
  if (isScratch(kind)) return false;
  return kind.name === "page" || kind.columns.some(({ isProject, isSource }) => isProject || isSource);
}

function isInside(kind: RecordKind, record: Fields, project: string | null | undefined): boolean {
  return !record.private && projectColumns(kind).every(({ name }) => record[name] === project);
}

/** For each of these ids that is stored here, whether it is one of the project's shared records. */
async function placesOf({ context, kinds, project }: Session, ids: string[]): Promise<Map<string, boolean>> {
  const places = new Map<string, boolean>();
  for (const kind of ids.length > 0 ? kinds.filter(isPurgeable) : []) {
    for (const record of await findRecords<Fields>(context.db, kind, EVERYTHING, ids, "heads")) {
      const isPersonal = record.kind === "diary" || PERSONAS.includes(record.tier as string);
      places.set(idOf(kind, record), !isPersonal && projectColumns(kind).length > 0 && isInside(kind, record, project));
    }
  }
  return places;
}

/** Approval is each person's own, so a teammate's counts as a proposal and never takes back one given here. */
function holdEntry({ record, clocks }: Incoming, ours: Fields | undefined): Admission {
  const state = record.state as string;
  const isApproved = APPROVED.includes(ours?.state as string);
  if (isApproved && (state === "held" || state === "indexed" || state === "demoted")) {
    record.state = ours!.state;
    clocks.state = NEVER_SET;
  } else if (!isApproved && APPROVED.includes(state))
    record.state = state === "indexed" || state === "demoted" ? "held" : "removed";
  return record.state === "held" && !ours ? "held" : "admitted";
}

async function admitRows(session: Session, kind: RecordKind, incoming: Incoming[]): Promise<Admission[]> {
  const { context, folder, project } = session;
  const records = incoming.map(({ record }) => record);
  const ids = records.map((record) => idOf(kind, record));
  const found = await findRecords<Fields>(context.db, kind, EVERYTHING, ids, "heads");
  const stored = new Map(found.map((record) => [idOf(kind, record), record]));
  const named = (record: Fields): string[] =>
    [...sourcesOf(kind, record), ...[record.supersededBy ?? []].flat()] as string[];
  const places = await placesOf(session, [...(kind.isLogged ? ids : []), ...records.flatMap(named)]);
  // A memory replaces the other versions of its origin, and gives its conversation a title.
  const taken = new Set<unknown>();
  for (const by of kind.name === "memory" ? (["origin", "conversation"] as const) : []) {
    const keys = records.flatMap((record) => (record[by] as string) ?? []);
    for (const key of await heldOutside(context.db, project!, by, keys)) taken.add(key);
  }
  return incoming.map((one, at): Admission => {
    const { record, clocks } = one;
    const ours = stored.get(ids[at]!);
    const reachesOut =
      !isInside(kind, record, folder.project) ||
      (ours && !isInside(kind, ours, project)) ||
      [ids[at]!, ...named(record)].some((id) => places.get(id) === false) ||
      (projectColumns(kind).length === 0 && !named(record).every((id) => places.get(id))) ||
      taken.has(record.origin) ||
      taken.has(record.conversation);
    if (reachesOut || record.kind === "diary" || PERSONAS.includes(record.tier as string)) return "refused";
    // What stands in every wake-up is each person's own choice.
    if (kind.name === "memory") [record.pinned, clocks.pinned] = [false, NEVER_SET];
    return kind.name === "library" ? holdEntry(one, ours) : "admitted";
  });
}

async function admitPage({ context, project }: Session, page: TravellingPage): Promise<Admission> {
  const { db, config } = context;
  const rowAt = async (path: string) => (await pageRows(db, { vault: OCEAN, paths: [path] }))[0];
  const isPlain = isOwnPagePath(context, page.path) && !page.path.includes("\\") && !isAbsolute(page.path);
  if (!isPlain || isUnder(page.path, PROPOSALS)) return "refused";
  if (page.text !== null) {
    const { draft } = await describePage(
      context,
      oceanOf(config),
      page.path,
      await plainText(page.text),
      projectFinder(context),
    );
    if (draft.private || draft.project !== project) return "refused";
  }
  const isSkill = isUnder(page.path, SKILLS);
  if (isSkill) {
    const approved = await rowAt(page.path);
    if (page.text === null || (approved?.stamp && approved.digest === digestOf(page.text))) return "known";
    page.path = PROPOSALS + page.path.slice(SKILLS.length);
  }
  const row = await rowAt(page.path);
  const [copy] = row ? await listHeads(db, EVERYTHING, { ids: [row.memory], states: ANY_STATE }) : [];
  if (copy && (copy.project !== project || (copy.private && !isSkill))) return "refused";
  return isSkill ? "held" : "admitted";
}

/** Decides what a team's folder may bring, and changes the records that need approval so that they wait for it. */
export async function admit(session: Session, kind: RecordKind, incoming: Incoming[]): Promise<Admission[]> {
  if (!concernsTeams(kind)) return incoming.map(() => "refused");
  if (kind.name !== "page") return admitRows(session, kind, incoming);
  const admissions: Admission[] = [];
  for (const { record } of incoming) admissions.push(await admitPage(session, record as unknown as TravellingPage));
  return admissions;
}

/** A teammate's `pinned: true` stays in the page's text, and does not put it into wake-up here. */
export async function unpinPage({ context: { db } }: Session, path: string): Promise<void> {
  const ids = (await pageRows(db, { vault: OCEAN, paths: [path] })).map(({ memory }) => memory);
  const copies = await listHeads(db, EVERYTHING, { ids, states: ANY_STATE });
  const pinned = copies.flatMap(({ id, pinned, context }) => (pinned && context?.pinned ? id : []));
  if (pinned.length > 0) await updateRecords(db, memoryTable, pinned, { pinned: false });
}

/** A shared page may quote a message that never came here. Returns the versions that held the struck lines. */
async function strikeStrangers(context: Context, tombstones: Tombstone[]): Promise<string[]> {
  const digests = new Set(tombstones.map(({ digest }) => digest));
  const cited = (await strangersCited(context.db)).filter((id) => digests.has(idDigest(id)));
  return purgePages(
    context,
    cited.map((id) => ({ id })),
  );
}

/** Purges what the tombstones name inside the project. They are kept for this folder alone. Returns how many went. */
export async function applyTeamTombstones(session: Session, tombstones: Tombstone[]): Promise<number> {
  const [context, { folder }] = [relaying(session.context), session];
  const digests = tombstones.map(({ digest }) => digest);
  const known = await findMarks(context.db, folder, "purged", digests);
  const fresh = tombstones.filter(({ digest, time }) => (known.get(digest) ?? -1) < time);
  const places = await placesOf(session, await entombedIds(context, fresh));
  const inside = [...places.keys()].filter((id) => places.get(id));
  const { purged } = await purgeRecords(context, [...inside, ...(await strikeStrangers(context, fresh))], false);
  await saveMarks(context.db, folder, "purged", fresh);
  return purged;
}
