import { existsSync } from "node:fs";
import { HOUR } from "../../base/durations.ts";
import { hostState, lastWritten } from "../../outside/hosts/host-state.ts";
import { findRepository } from "../../store/runtime/place.ts";
import type { Config } from "../../store/settings/settings.ts";
import type { Connect } from "./drain.ts";
import { pathsOf } from "./paths.ts";
import { Spool, type SpoolEntry } from "./spool.ts";

const MOST_CONVERSATIONS = 3;

function workplaceOf(directory: string): string {
  return (existsSync(directory) && findRepository(directory)?.project) || directory;
}

/** Loading the readers takes as long as the rest of a wake-up, and each import scans every transcript that grew. */
function hasUnread({ home }: Config, entry: SpoolEntry): boolean {
  const { scanned = 0, installations = [] } = hostState(home, entry.host);
  const scannedFrom = installations.find(({ directory }) => !directory)?.time ?? Infinity;
  return pathsOf(entry)
    .map(lastWritten)
    .some((written) => written >= scanned || written < scannedFrom);
}

/**
 * A host that is killed, or out of quota, never says that its turn ended, and that is just when people turn to another.
 * So before a wake-up, the conversations that are in mid-turn or waiting in the same project are read.
 */
export async function catchUp(connect: Connect, config: Config, own: SpoolEntry): Promise<void> {
  const directory = own.folders?.[0];
  if (!directory || !config.wake_up.layers.includes("left_off")) return;
  const spool = new Spool(config.home);
  const here = workplaceOf(directory);
  const near = spool
    .unread()
    .filter(({ entry }) => entry.conversation !== own.conversation)
    .filter(({ entry }) => entry.folders?.some((folder) => workplaceOf(folder) === here))
    .filter(({ entry }) => hasUnread(config, entry))
    .slice(0, MOST_CONVERSATIONS);
  if (near.length === 0) return;
  const { captureNow } = await import("./drain.ts");
  for (const item of near) {
    // The background import meets the same failure, and reports it.
    await captureNow(connect, config, item).catch(() => undefined);
    if (Date.now() - item.time > HOUR) spool.endTurn(item.entry);
  }
}
