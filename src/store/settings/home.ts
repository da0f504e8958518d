import { statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Environment } from "./settings.ts";

export function userHome(environment: Environment): string {
  return environment.HOME || environment.USERPROFILE || homedir();
}

/** An absolute path, with a leading `~` expanded. */
export function expandPath(path: string, environment: Environment, from = "."): string {
  return resolve(
    from,
    path.replace(/^~(?=$|[/\\])/, () => userHome(environment)),
  );
}

export function homeOf(environment: Environment): string {
  return expandPath(environment.HAIMA_HOME || environment.MEM_PALACE || "~/.haima", environment);
}

export function configPath(home: string): string {
  return join(home, "config.yaml");
}

/** It changes whenever `config.yaml` does. */
export function configStamp(home: string): string {
  try {
    // Every request asks, and most homes have no such file. An error costs more than the look does.
    const stats = statSync(configPath(home), { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.ctimeMs} ${stats.size}` : "none";
  } catch {
    return "none";
  }
}
