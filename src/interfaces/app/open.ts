import { renewSmallIndex } from "../../memory/memories/old-index.ts";
import { storesOf } from "../../store/end-users/stores.ts";
import { useCatalogue } from "../../store/records/kind.ts";
import type { Runtime } from "../../store/runtime/context.ts";
import { openRuntime } from "../../store/runtime/context.ts";
import type { Config } from "../../store/settings/settings.ts";
import { settlePurges } from "../../workflows/backup/unfinished.ts";

async function prepare(runtime: Runtime): Promise<void> {
  await settlePurges(runtime);
  await renewSmallIndex(runtime);
}

/** Opens the store, and tells it of every kind of record. */
export async function openStore(config: Config, now?: () => number): Promise<Runtime> {
  const runtime = await openRuntime(config, now);
  useCatalogue(runtime, async () => (await import("./kinds.ts")).CATALOGUE);
  storesOf(runtime).prepare = prepare;
  await prepare(runtime);
  return runtime;
}
