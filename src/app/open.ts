import { settlePurges } from "../backup/unfinished.ts";
import { renewSmallIndex } from "../memories/old-index.ts";
import { useCatalogue } from "../records/kind.ts";
import type { Runtime } from "../runtime/context.ts";
import { openRuntime } from "../runtime/context.ts";
import type { Config } from "../runtime/settings.ts";

/** Opens the store, and tells it of every kind of record. */
export async function openStore(config: Config, now?: () => number): Promise<Runtime> {
  const runtime = await openRuntime(config, now);
  useCatalogue(runtime, async () => (await import("./kinds.ts")).CATALOGUE);
  await settlePurges(runtime);
  await renewSmallIndex(runtime);
  return runtime;
}
