import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { say } from "../../base/locale/say.ts";
import { defineService, type Runtime } from "../../store/runtime/context.ts";
import type { Config } from "../../store/settings/settings.ts";
import { Follower } from "./follower.ts";
import { createLayout } from "./layout.ts";
import { OCEAN } from "./page.ts";
import { countPageRows } from "./page-sql.ts";
import { fileOf, vaultsOf } from "./vaults.ts";

interface Following {
  settings?: Config["vault"];
  followers: Follower[];
  hasLayout?: boolean;
}

const following = defineService(
  (): Following => ({ followers: [] }),
  ({ followers }) => Promise.all(followers.map((follower) => follower.close())),
);

export function followersOf({ config, db, now, services }: Runtime): Follower[] {
  const runtime = { config, db, now, services };
  const state = following(runtime);
  if (state.settings !== config.vault) {
    for (const follower of state.followers) void follower.close();
    state.settings = config.vault;
    state.followers = vaultsOf(config).map((vault) => new Follower(runtime, vault));
  }
  return state.followers;
}

/** Makes Ocean/ on first use. A vault that has pages and no folder is unmounted, and is not made anew. */
export async function prepareOcean(runtime: Runtime): Promise<void> {
  const state = following(runtime);
  // Nobody opens an end user's vault in an editor, so it has only the folders that its pages need.
  if (state.hasLayout || runtime.config.endUser) return;
  state.hasLayout = true;
  const [{ vault }] = followersOf(runtime) as [Follower];
  if (existsSync(fileOf(vault, "_schema.md")) || !existsSync(dirname(vault.root))) return;
  try {
    if ((await countPageRows(runtime.db, { vault: OCEAN })) === 0) createLayout(vault);
  } catch {
    // Reading needs no vault, and the first page written reports the cause.
  }
}

/** Brings the index up to date with every vault's files. */
export async function followVaults(runtime: Runtime): Promise<void> {
  await prepareOcean(runtime);
  // Two turns of the event loop always span a poll, which delivers what the watchers have seen so far.
  await nextTurn();
  await nextTurn();
  for (const follower of followersOf(runtime)) await follower.follow();
}

/** For status. It names no file, since any agent may ask. */
export function vaultProblems(runtime: Runtime): string[] {
  return followersOf(runtime)
    .filter(({ warnings }) => warnings.length > 0)
    .map(({ vault }) => say`The vault ${vault.name} is not fully followed. Run \`haima vault list\`.`);
}
