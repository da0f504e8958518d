import * as z from "zod";
import { unwrap } from "./base/input.ts";
import { type Haima, haimaOver, type Link, refuseOptions } from "./interfaces/api/haima.ts";
import type { SettingsInput } from "./interfaces/api/operation-types.ts";
import { JOBS_OF_A_SESSION } from "./interfaces/app/jobs.ts";
import { connect } from "./interfaces/client/connect.ts";
import { loadConfig } from "./store/settings/load.ts";
import { Settings } from "./store/settings/settings.ts";

export * from "./interfaces/api/exports.ts";

/** Any key of `config.yaml`, which it overrides, and these. */
export interface MemoryOptions extends SettingsInput {
  /** The data folder. Default: `HAIMA_HOME`, else `~/.haima`. */
  home?: string;
  /** Where the project is inferred from, and relative paths start. Default: the working directory. */
  directory?: string;
  /** The variables that haima reads. Default: `process.env`. */
  environment?: Record<string, string | undefined>;
  /** The clock of a local store, in epoch milliseconds. */
  now?: () => number;
  /** Whether sleep, embedding and sync run beside this program when they fall due. Default: true, unless `now` is given. */
  upkeep?: boolean;
}

function unknownKeys(schema: z.ZodType, value: unknown, path: string[] = []): string[] {
  const inner = unwrap(schema);
  if (!(inner instanceof z.ZodObject) || typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, field]) =>
    Object.hasOwn(inner.shape, key) ? unknownKeys(inner.shape[key], field, [...path, key]) : [...path, key].join("."),
  );
}

/**
 * Opens the local store or, with `url` set, a server. The methods are the same either way.
 *
 * @example
 * await using memory = await openMemory();
 * const { results } = await memory.search({ query: "deploy" });
 */
export async function openMemory(options: MemoryOptions = {}): Promise<Haima> {
  const { home, directory = process.cwd(), environment = process.env, now, upkeep = !now, ...settings } = options;
  refuseOptions(unknownKeys(Settings, settings));
  const config = await loadConfig({ ...environment, ...(home && { HAIMA_HOME: home }) }, settings);
  return haimaOver(connect(config, { directory, jobs: upkeep ? JOBS_OF_A_SESSION : [] }, now) as Link);
}
