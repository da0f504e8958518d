import { existsSync } from "node:fs";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { expandPath } from "../../store/settings/home.ts";
import { valueAt } from "../../store/settings/load.ts";
import type { Config, Settings } from "../../store/settings/settings.ts";

/** Each would let a caller read any file, or run any program. */
const SET_ON_THE_MACHINE = ["roots", "llm.command", "sleep.host", "sleep.host_program", "models.directory"];

function foldersOf({ vault, embeddings, rerank }: Settings, config: Config): string[] {
  const expand = (path: string): string => expandPath(path, config.environment, config.home);
  const vaults = [vault.path ?? [], vault.attached.map(({ path }) => path)].flat().map(expand);
  const models = [embeddings.model ?? [], rerank.model ?? []].flat();
  return [
    ...vaults,
    ...models.flatMap((model) => [expand(model), expandPath(model, config.environment)]).filter(existsSync),
  ];
}

/** Keeps a remote owner from reaching outside the allowed roots by way of a setting. */
export async function requireWithinReach(
  config: Config,
  roots: string[],
  before: Settings,
  after: Settings,
): Promise<void> {
  const read = (settings: Settings, key: string): string => JSON.stringify(valueAt(settings, key.split(".")));
  const changed = SET_ON_THE_MACHINE.find((key) => read(before, key) !== read(after, key));
  if (changed) {
    throw new HaimaError("FORBIDDEN", say`${changed} cannot be changed remotely.`, "Set it on the server's machine.");
  }
  const { allowedPath } = await import("../../outside/sources/walk.ts");
  const known = foldersOf(before, config);
  for (const folder of foldersOf(after, config)) if (!known.includes(folder)) allowedPath(folder, roots);
}
