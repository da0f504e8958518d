import { httpLegs } from "./http.ts";
import { postgresLegs } from "./postgres.ts";
import { freshEnvironment, storeAt } from "./store.ts";

/** `create({ now, ...settings })` makes an empty store inside a test. */
export const sqliteLeg = { name: "SQLite", create: async (shared = {}) => storeAt(freshEnvironment(), shared) };

export const ENGINES = [sqliteLeg, ...postgresLegs];

/** Behaviour is tested once for each way of reaching a store. */
export const LEGS = [...ENGINES, ...httpLegs];
