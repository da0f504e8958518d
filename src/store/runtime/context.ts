import { derivedId, randomId } from "../../base/ids.ts";
import type { ProgressListener } from "../../base/progress.ts";
import type { Database } from "../db/database.ts";
import { openDatabase } from "../db/open.ts";
import { createHome } from "../settings/load.ts";
import type { Config } from "../settings/settings.ts";
import type { Caller } from "./caller.ts";

/** One open store, shared by every caller in the process. */
export interface Runtime {
  config: Config;
  db: Database;
  now(): number;
  services: Map<unknown, { value: unknown; close(): unknown }>;
}

/** One request. */
export interface Context extends Runtime {
  caller: Caller;
  batch: Batch;
  /** Ids follow from the request's id, so a retried request makes the same ones. */
  newId(prefix: string): string;
  progress: ProgressListener;
}

export interface RequestOptions {
  /** Chosen by the client, and the same on a retry. */
  requestId?: string;
  onProgress?: ProgressListener;
}

export async function openRuntime(config: Config, now: () => number = Date.now): Promise<Runtime> {
  createHome(config.home);
  return { config, db: await openDatabase(config), now, services: new Map() };
}

export async function closeRuntime({ services, db }: Runtime): Promise<void> {
  for (const service of [...services.values()].reverse()) await service.close();
  services.clear();
  await db.close();
}

/** State that a feature keeps between requests, such as a cache or a model: made on first use, closed with the store. */
export function defineService<Service>(
  create: (runtime: Runtime) => Service,
  close?: (service: Service) => unknown,
): (runtime: Runtime) => Service {
  return ({ config, db, now, services }) => {
    if (!services.has(create)) {
      const value = create({ config, db, now, services });
      services.set(create, { value, close: () => close?.(value) });
    }
    return services.get(create)!.value as Service;
  };
}

/** For an end user's store: the store that it belongs to. */
export const outerOf = defineService((): { runtime?: Runtime } => ({}));

/** A service that holds nothing of any store, such as a model or threads, and that all end users' stores share. */
export function defineSharedService<Service>(
  create: (runtime: Runtime) => Service,
  close?: (service: Service) => unknown,
): (runtime: Runtime) => Service {
  const service = defineService(create, close);
  return (runtime) => service(outerOf(runtime).runtime ?? runtime);
}

/** With the agent, its end user and its token's limit in it, no caller can write into another's batch by choosing its request id. */
export function batchIdOf({ agent, user, projects = [] }: Caller, requestId: string): string {
  return derivedId("b", user === undefined ? agent : JSON.stringify([agent, user]), requestId, ...projects);
}

export function createContext(
  runtime: Runtime,
  caller: Caller,
  operation: string,
  options: RequestOptions = {},
): Context {
  const id = options.requestId ? batchIdOf(caller, options.requestId) : randomId("b");
  let made = 0;
  return {
    ...runtime,
    caller,
    batch: { id, agent: caller.agent, operation, time: runtime.now(), scope: caller.projects?.join("\n") },
    newId: (prefix) => derivedId(prefix, id, made++),
    progress: options.onProgress ?? (() => undefined),
  };
}

/** The writes of one request, undone together. */
export interface Batch {
  id: string;
  agent: string;
  operation: string;
  time: number;
  /** The projects that its token was limited to. Such a token lists and undoes only batches with its own limit. */
  scope?: string;
  /** It carries out a purge that another store made, whose tombstones say when. */
  isRelayed?: boolean;
}
