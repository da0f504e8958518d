import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openMemory } from "../../src/index.ts";
import { folder } from "./folders.ts";

/** Variables for an empty SQLite store under a temporary HOME, and nothing else of this machine's. */
export function freshEnvironment(variables = {}) {
  const home = folder();
  return { PATH: process.env.PATH, HOME: home, HAIMA_HOME: join(home, ".haima"), TZ: "UTC", ...variables };
}

/** A library handle, outside any repository unless `directory` is given, and closed when the test ends. */
export async function open(environment, options = {}) {
  const memory = await openMemory({
    environment,
    directory: environment.HOME,
    time_zone: "UTC",
    upkeep: false,
    ...options,
  });
  onTestFinished(() => memory.close());
  return memory;
}

/** An empty store. `open({ agent, directory, project })` gives a handle; `environment` suits a process. */
export function storeAt(environment, shared = {}) {
  return {
    environment,
    home: environment.HAIMA_HOME,
    open: (options = {}) => open(environment, { ...shared, ...options }),
  };
}

export async function texts(memory, query, options = {}) {
  return (await memory.search({ query, ...options })).results.map((result) => result.text);
}
