import { statSync } from "node:fs";
import { messageOf } from "../base/errors.ts";
import { configPath } from "../runtime/home.ts";
import type { Config } from "../runtime/settings.ts";
import type { Log } from "./log.ts";

/** Returns a check that brings `config` up to date with its file. What guards the server waits for a restart. */
export function followSettings(config: Config, load: () => Promise<Config>, log: Log): () => Promise<void> {
  const stamp = (): string => {
    const stats = statSync(configPath(config.home), { throwIfNoEntry: false });
    return `${stats?.ino} ${stats?.mtimeMs} ${stats?.size}`;
  };
  const reload = async (): Promise<void> => {
    const { server, roots, database_url } = config;
    const next = { ...(await load()), server, roots, database_url };
    for (const key of Object.keys(config)) if (!(key in next)) Reflect.deleteProperty(config, key);
    Object.assign(config, next);
    log("info", "settings reloaded");
  };
  let seen = stamp();
  let loading = Promise.resolve();
  return () => {
    const current = stamp();
    if (current !== seen) {
      seen = current;
      loading = loading.then(reload).catch((error) => log("error", "settings kept", { reason: messageOf(error) }));
    }
    return loading;
  };
}
