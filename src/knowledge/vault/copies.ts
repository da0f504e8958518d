import { derivedId } from "../../base/ids.ts";
import { cleanText } from "../../base/text/clean.ts";
import { hasGrown } from "../../memory/memories/grow.ts";
import type { Memory } from "../../memory/memories/memory.ts";
import { ANY_STATE, type Draft, type MemoryHead } from "../../memory/memories/memory.ts";
import { privacyOf } from "../../memory/memories/path-rules.ts";
import { listHeads, listMemories, versionsOf } from "../../memory/memories/sql.ts";
import { memoryTable } from "../../memory/memories/table.ts";
import { writeMemories } from "../../memory/memories/write.ts";
import type { Db } from "../../store/db/database.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Amendment } from "../../store/records/write.ts";
import { amend } from "../../store/records/write.ts";
import { PERSON } from "../../store/runtime/caller.ts";
import type { Context } from "../../store/runtime/context.ts";
import { describePage, projectFinder } from "./describe.ts";
import { type Handover, handOver, planHandover } from "./handover.ts";
import { digestOf, OCEAN } from "./page.ts";
import { deletePages, type PageEntry, type PageRow, pageRows, savePages } from "./page-sql.ts";
import { fileOf, type Vault } from "./vaults.ts";

/** A file or its row changed between being read and being committed. The work is begun again. */
export class Raced extends Error {}

/** A file as it now is. */
export interface Version {
  path: string;
  /** Null when it is gone. */
  text: string | null;
  stamp: string | null;
  time: number;
  /** Where it was moved from. */
  from?: string;
  /** Gives the page a new id, cutting it off from its history. */
  id?: string;
  /** For a page that began in another store. */
  createdAt?: number;
}

export interface Saved {
  rows: PageRow[];
  /** How many changes to memories were logged. */
  logged: number;
  /** One of these very texts was purged, and so has no copy. */
  wasPurged: boolean;
}

interface Plan {
  entries: PageEntry[];
  drafts: Draft[];
  /** By the id of the version that takes over. */
  handovers: Map<string, Handover>;
}

async function plan(context: Context, vault: Vault, versions: Version[], rows: PageRow[]): Promise<Plan> {
  const { db } = context;
  const byPath = new Map(rows.map((row) => [row.path, row]));
  const firstId = (path: string): string => derivedId("p", vault.name, path.normalize("NFC"));
  const taken = new Set((await pageRows(db, { pages: versions.map(({ path }) => firstId(path)) })).map(({ id }) => id));
  const heads = await listHeads(db, EVERYTHING, { ids: rows.map((row) => row.memory), states: ANY_STATE });
  const copies = new Map(heads.map((head) => [head.id, head]));
  const grown = new Set(
    (
      await versionsOf(
        db,
        rows.map(({ id }) => id),
      )
    )
      .filter(hasGrown)
      .map(({ id }) => id),
  );
  const findProject = projectFinder(context);
  const privacy =
    vault.name === OCEAN
      ? undefined
      : await privacyOf(
          db,
          versions.map(({ path }) => fileOf(vault, path).normalize("NFC")),
        );
  const { entries, drafts, handovers }: Plan = { entries: [], drafts: [], handovers: new Map() };
  const vacated: PageEntry[] = [];
  for (const version of versions) {
    const { path, stamp } = version;
    const old = byPath.get(version.from ?? path);
    if (version.text === null) {
      if (old) entries.push({ row: { ...old, stamp: null }, names: [], links: [], citations: [] });
      continue;
    }
    const { text, secrets } = await cleanText(version.text);
    const { draft, type, ...entry } = await describePage(context, vault, path, text, findProject);
    // A path that was mined as private stays so in a vault that is attached above it.
    const word = privacy?.get(fileOf(vault, path).normalize("NFC"));
    if (word && !word.shared) Object.assign(draft, { private: true, agent: word.agent });
    const id = version.id ?? old?.id ?? (taken.has(firstId(path)) ? context.newId("p") : firstId(path));
    taken.add(id);
    const digest = digestOf(version.text);
    const copy: MemoryHead | undefined = copies.get(old?.memory ?? "");
    const isAsItWas = old?.id === id && old.path === path && old.digest === digest && (!copy || hasGrown(copy));
    let memory = isAsItWas ? old.memory : derivedId("m", id, path, text);
    // A copy that grew keeps the id of the text that it began with, so that text needs another when it comes back.
    while (!isAsItWas && grown.has(memory)) memory = derivedId("m", memory);
    const isPinnedByHand = copy?.pinned === true && !copy.context?.pinned;
    const staysForgotten = copy?.state === "forgotten" && (old?.digest === digest || version.id !== undefined);
    const time = draft.time ?? version.time;
    const pinned = draft.pinned || isPinnedByHand;
    const goesOn = type === "tide" && old?.type === "tide" && old.id === id && memory !== old.memory;
    // Offsets hold only if storing the text does not redact it further.
    const isStable = goesOn && (secrets === 0 || (await cleanText(text)).text === text);
    const handover = isStable && copy?.private === draft.private ? await planHandover(db, old.memory, text) : undefined;
    if (handover) handovers.set(memory, handover);
    drafts.push({
      ...draft,
      passages: handover?.fresh,
      id: memory,
      origin: id,
      time,
      storedAt: old ? undefined : version.createdAt,
      pinned,
      isAskedFor: context.caller.agent === PERSON,
      state: staysForgotten ? "forgotten" : "active",
    });
    entries.push({ ...entry, row: { id, vault: vault.name, path, stamp, digest, type, memory } });
    // The place that it left counts as deleted, so that other stores do not keep the page there too.
    if (old && old.path !== path && vault.name === OCEAN && !versions.some((other) => other.path === old.path))
      vacated.push({
        row: { ...old, id: context.newId("p"), stamp: null, digest: "" },
        names: [],
        links: [],
        citations: [],
      });
  }
  return { entries: [...entries, ...vacated], drafts, handovers };
}

/** Withdraws the copies that no file backs any more, and refiles those whose folder now maps elsewhere. */
async function settle(context: Context, tx: Db, before: PageRow[], { drafts }: Plan): Promise<number> {
  const current = new Map(drafts.map((draft) => [draft.origin, draft]));
  const heads = await versionsOf(
    tx,
    before.map(({ id }) => id),
  );
  const amendments = heads.flatMap((memory): Amendment<Memory>[] => {
    const draft = current.get(memory.origin);
    // A page that was made private takes its shared versions out of history.
    const wasShared = memory.state === "superseded" && draft?.private && !memory.private;
    const isStale = wasShared || (memory.state === "active" && memory.id !== draft?.id);
    const withdrawn: Amendment<Memory>[] = isStale
      ? [{ record: memory, action: "withdraw", patch: { state: "withdrawn" } }]
      : [];
    if (!draft) return withdrawn;
    const place = memory.id === draft.id && {
      source: draft.source,
      private: draft.private,
      agent: draft.agent,
      context: { ...draft.context, ...(hasGrown(memory) && { grown: true }) },
    };
    return [...withdrawn, { record: memory, action: "update", patch: { project: draft.project, ...place } }];
  });
  await amend(context, tx, memoryTable, amendments);
  return amendments.filter(({ action }) => action === "withdraw").length;
}

/** Makes the index match these versions. `finish` runs last in the same transaction, and may throw `Raced`. */
export async function saveCopies(
  context: Context,
  vault: Vault,
  versions: Version[],
  finish: (tx: Db, saved: Saved) => Promise<void>,
): Promise<void> {
  const filter = { vault: vault.name, paths: versions.flatMap(({ path, from }) => (from ? [path, from] : path)) };
  const ids = (rows: PageRow[]): string[] => rows.map(({ id }) => id).sort();
  const before = await pageRows(context.db, filter);
  const planned = await plan(context, vault, versions, before);
  await writeMemories(context, planned.drafts, {
    async alongside(tx, written) {
      if (ids(await pageRows(tx, filter)).join() !== ids(before).join()) throw new Raced();
      for (const { id, stored } of written) {
        const handover = stored && planned.handovers.get(id);
        if (!handover) continue;
        const [old] = await listMemories(tx, EVERYTHING, { ids: [handover.copy.id], states: ANY_STATE });
        if (old?.text !== handover.copy.text) throw new Raced();
        await handOver(tx, handover, (await listHeads(tx, EVERYTHING, { ids: [id], states: ANY_STATE }))[0]!.num);
      }
      const withdrawn = await settle(context, tx, before, planned);
      await deletePages(tx, ids(before));
      await savePages(tx, planned.entries);
      const logged = written.reduce((sum, one) => sum + Number(one.outcome === "added") + one.superseded, withdrawn);
      await finish(tx, {
        rows: planned.entries.map(({ row }) => row),
        logged,
        wasPurged: written.some(({ outcome }) => outcome === "purged"),
      });
    },
  });
}
