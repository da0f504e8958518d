import { existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../../store/settings/settings.ts";
import { objectOf, tryJson } from "../sources/json.ts";
import type { Host } from "./names.ts";

/** One run of `haima setup`. */
export interface Installation {
  agent: string;
  time: number;
  /** The project's folder. Absent for the user's scope. */
  directory?: string;
  variables: Environment;
  command: string[];
  /** The `SETUP_REVISION` that wrote it. Absent from the first. */
  revision?: number;
  /** Its hooks call the running MCP server. */
  callsServer?: boolean;
  /** The permissions that setup added, and so may take away. Older releases did not note them. */
  granted?: string[];
}

/** Kept in files, because it has to say so when the store cannot be reached. */
export interface HostState {
  installations?: Installation[];
  /** The last capture that went through, even with nothing new. */
  success?: number;
  error?: { time: number; message: string };
  /** When the last catch-up scan began. */
  scanned?: number;
}

export function hostState(home: string, host: Host): HostState {
  const path = join(home, "hosts", `${host}.json`);
  return existsSync(path) ? objectOf(tryJson(readFileSync(path, "utf8"))) : {};
}

export async function updateHostState(home: string, host: Host, change: HostState): Promise<void> {
  const { default: writeFile } = await import("write-file-atomic");
  mkdirSync(join(home, "hosts"), { recursive: true, mode: 0o700 });
  writeFile.sync(join(home, "hosts", `${host}.json`), JSON.stringify({ ...hostState(home, host), ...change }), {
    mode: 0o600,
    fsync: false,
  });
}

/** A database in use grows in its write-ahead log, not in its own file. */
export function lastWritten(path: string): number {
  return Math.max(...[path, `${path}-wal`].map((file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0));
}
