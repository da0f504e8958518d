// A suite's stores, opened in this process, for benchmarks that look inside a search.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { openStore } from "../src/interfaces/app/open.ts";
import type { Caller } from "../src/store/runtime/caller.ts";
import { type Context, closeRuntime, createContext } from "../src/store/runtime/context.ts";
import { loadConfig } from "../src/store/settings/load.ts";
import { mine } from "./product.ts";
import { type Haystack, writeHaystack } from "./suites.ts";

/** The built product mines the haystack into `root`, unless an earlier run has. */
export async function withStore<Result>(
  haystack: Haystack,
  root: string,
  work: (context: Context) => Promise<Result>,
): Promise<Result> {
  const env = { ...process.env, HOME: root, HAIMA_HOME: join(root, "home"), TZ: "UTC" };
  if (!existsSync(env.HAIMA_HOME)) {
    writeHaystack(haystack, join(root, "files"));
    mine(join(root, "files"), ["--project", "suite"], env);
  }
  const runtime = await openStore(await loadConfig(env));
  const caller: Caller = { agent: "bench", access: "owner", connection: "bench", place: { directory: root } };
  try {
    return await work(createContext(runtime, caller, "search"));
  } finally {
    await closeRuntime(runtime);
  }
}
