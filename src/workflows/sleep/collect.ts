import { stat } from "node:fs/promises";
import { DAY, HOUR } from "../../base/durations.ts";
import { derivedId } from "../../base/ids.ts";
import { fold } from "../../base/text/fold.ts";
import { ANY_STATE, type MemoryHead } from "../../memory/memories/memory.ts";
import { holdsAny, listHeads } from "../../memory/memories/sql.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { Config } from "../../store/settings/settings.ts";
import { afterSample, wantsSample } from "./activity.ts";
import type { Run } from "./run.ts";
import { lastMemory, saveTrails, trailsNamed, unfinishedTrails } from "./sql.ts";
import type { Trail } from "./state.ts";

const MEMORIES_A_STEP = 2_000;
const AT_REST = { sample: null, sampledAt: 0, samples: 0, quietRounds: 0 };

/** An agent's correction stands in the speaker's place, but is not their word. */
export function isUser({ sleep }: Config, { speaker, context }: MemoryHead): boolean {
  return speaker !== null && !context?.corrects && sleep.speakers.some((name) => fold(name) === fold(speaker));
}

function extended(config: Config, trail: Trail | undefined, id: string, memory: MemoryHead): Trail {
  const { project, agent, source, num, storedAt } = memory;
  // A question from an old export is not waiting for its answer.
  const isOpen = isUser(config, memory) && storedAt - memory.time < DAY;
  const busy = trail?.busy ?? false;
  return {
    id,
    kind: memory.kind === "note" ? "notes" : "conversation",
    agent,
    watermark: 0,
    attempts: 0,
    retryAt: 0,
    ...trail,
    ...AT_REST,
    project,
    source,
    newest: num,
    busy,
    state: isOpen || busy ? "running" : "ended",
    activeAt: Math.max(storedAt, trail?.activeAt ?? 0),
  };
}

function trailOf({ kind, conversation, project, private: isPrivate }: MemoryHead): string | null {
  if (isPrivate) return null;
  return kind === "note" ? derivedId("n", project) : kind === "message" ? conversation : null;
}

/** Files what arrived since the last look under its trail. Private and generated text is never collected. */
export async function collect(run: Run): Promise<void> {
  const { db, config } = run.context;
  const { marks } = run;
  while (marks.seen < (await lastMemory(db))) {
    run.proceed();
    await run.note(async (tx) => {
      // Forgotten ones too: they may be recovered before their trail is read.
      const heads = await listHeads(
        tx,
        EVERYTHING,
        { states: ANY_STATE },
        { after: marks.seen, limit: MEMORIES_A_STEP },
      );
      const said = heads.filter(({ kind }) => kind === "note" || kind === "message" || kind === "document");
      const known = await trailsNamed(tx, [...new Set(said.flatMap((memory) => trailOf(memory) ?? []))]);
      const trails = new Map(known.map((trail) => [trail.id, trail]));
      for (const memory of said) {
        const id = trailOf(memory);
        if (id) trails.set(id, extended(config, trails.get(id), id, memory));
        marks.waitingSince = Math.min(marks.waitingSince ?? Infinity, memory.storedAt);
        marks.arrivedAt = Math.max(marks.arrivedAt, memory.storedAt);
      }
      await saveTrails(tx, [...trails.values()]);
      marks.seen = heads.at(-1)?.num ?? marks.seen;
    });
  }
}

async function sampleOf(path: string | null): Promise<string | null> {
  const file = path === null ? undefined : await stat(path).catch(() => undefined);
  return file ? `${file.size} ${file.mtimeMs}` : null;
}

/** Looks at the transcripts of conversations that fell silent in mid-turn. */
export async function probe(run: Run): Promise<void> {
  const { db, config, now } = run.context;
  const silent = (await unfinishedTrails(db)).filter((trail) =>
    wantsSample(trail, now(), config.sleep.quiet_hours * HOUR),
  );
  for (const { id, source, activeAt } of silent) {
    const sample = await sampleOf(source);
    await run.note(async (tx) => {
      const unchanged = (await trailsNamed(tx, [id])).filter((trail) => trail.activeAt === activeAt);
      await saveTrails(
        tx,
        unchanged.map((trail) => ({ ...trail, ...afterSample(trail, sample, now()) })),
      );
    });
  }
}

/** A host's word that a turn began or ended. False when sleep has not collected that conversation yet. */
export function noteActivity({ db, now, caller }: Context, id: string, busy: boolean): Promise<boolean> {
  return db.write(async (tx) => {
    const [trail] = await trailsNamed(tx, [id]);
    if (!trail || !(await holdsAny({ db: tx, caller }, { chat: id }))) return false;
    await saveTrails(tx, [{ ...trail, ...AT_REST, busy, state: busy ? "running" : "ended", activeAt: now() }]);
    return true;
  });
}
