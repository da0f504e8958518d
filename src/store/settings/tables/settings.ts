import { PARTS } from "../sections/parts.ts";
import { Settings, settingKeys } from "../settings.ts";

/** As JSON, so that each reader gets a copy of its own. */
export const DEFAULTS: string = JSON.stringify(Settings.parse({}));

export const KEYS: { path: string[]; env: string[] }[] = settingKeys().map(({ path, env }) => ({ path, env }));

/** The top-level keys of each of `PARTS`. */
export const NAMES_BY_PART: string[][] = await Promise.all(PARTS.map(async (load) => Object.keys(await load())));
