// A suite's stores, opened in this process, for benchmarks that look inside a search.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openStore } from "../src/interfaces/app/open.ts";
import type { Caller } from "../src/store/runtime/caller.ts";
import { type Context, closeRuntime, createContext } from "../src/store/runtime/context.ts";
import { loadConfig } from "../src/store/settings/load.ts";
import { transcriptOf } from "./histories.ts";
import { mine } from "./product.ts";
import { type Haystack, writeHaystack } from "./suites.ts";

/** Only a host's transcript can hold steps. */
function writeFiles(haystack: Haystack, folder: string): void {
  const { conversations = [] } = haystack;
  if (conversations.some(({ messages }) => messages.some(({ tool }) => tool))) {
    mkdirSync(folder, { recursive: true });
    for (const one of conversations)
      writeFileSync(join(folder, `${one.id}.jsonl`), transcriptOf(one, Date.parse(one.time)));
  } else writeHaystack(haystack, folder);
}

/** The built product mines the haystack into `root`, unless an earlier run has. */
export async function withStore<Result>(
  haystack: Haystack,
  root: string,
  work: (context: Context) => Promise<Result>,
): Promise<Result> {
  const env = { ...process.env, HOME: root, HAIMA_HOME: join(root, "home"), TZ: "UTC" };
  if (!existsSync(env.HAIMA_HOME)) {
    writeFiles(haystack, join(root, "files"));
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
