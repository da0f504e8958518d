import pLimit from "p-limit";
import { DAY } from "../../base/durations.ts";
import { randomId } from "../../base/ids.ts";
import { type Context, defineService, type Runtime } from "../../store/runtime/context.ts";
import { dropUsageBefore, saveUsage, type UsageRow, wasPurgeSince } from "./sql.ts";

const FLUSH_MS = 2_000;
const MOST_UNSAVED = 5_000;
/** Whoever purges something soon searches for it, to see that it is gone. Keeping that query would bring it back. */
const SILENCE_AFTER_PURGE = DAY;

/** Holds uses in memory and saves them in batches, so that a read never waits for the write lock. */
class Meter {
  readonly #runtime: Runtime;
  readonly #queue = pLimit(1);
  readonly #unsaved: UsageRow[] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  add(row: UsageRow): void {
    if (this.#unsaved.length < MOST_UNSAVED) this.#unsaved.push(row);
    this.#timer ??= setTimeout(() => void this.flush(), FLUSH_MS).unref();
  }

  flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    return this.#queue(() => this.#save());
  }

  async #save(): Promise<void> {
    const { db, config, now } = this.#runtime;
    const rows = [...this.#unsaved];
    if (rows.length === 0) return;
    const saving = db.tryWrite(async (tx) => {
      const asked = rows.find(({ query }) => query);
      const isSilent = asked && (await wasPurgeSince(tx, asked.time - SILENCE_AFTER_PURGE));
      await saveUsage(tx, isSilent ? rows.map((row) => ({ ...row, query: null })) : rows);
      await dropUsageBefore(tx, now() - config.usage.days * DAY);
    });
    // A store that is busy, full or read-only still answers. These wait for the next use.
    if (await saving.catch(() => false)) this.#unsaved.splice(0, rows.length);
  }
}

export const meterOf = defineService(
  (runtime) => new Meter(runtime),
  (meter) => meter.flush(),
);

export interface Use {
  kind: UsageRow["kind"];
  tokens?: number;
  /** The query of a search that found nothing likely to answer. */
  missed?: string;
  /** The project that was asked about, if not the caller's. */
  project?: string;
}

export async function noteUse(context: Context, { kind, tokens = 0, missed, project }: Use): Promise<void> {
  const { config, caller } = context;
  if (!config.usage.enabled || caller.isOnlooker) return;
  const query = missed === undefined ? null : await (await import("./queries.ts")).queryToKeep(context, missed);
  meterOf(context).add({
    id: randomId("u"),
    time: context.now(),
    kind,
    agent: caller.agent,
    project: project ?? (caller.projects ? caller.projects[0] : caller.place.project) ?? null,
    weak: Number(missed !== undefined),
    tokens,
    query,
  });
}
