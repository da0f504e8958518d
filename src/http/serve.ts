import type { Config, Environment } from "../model/config.ts";
import { JOBS } from "../operations/jobs.ts";
import { loadConfig } from "../runtime/config.ts";
import { listTokens } from "../store/tokens.ts";
import { jsonLog } from "./log.ts";
import { type RunningServer, startServer } from "./server.ts";

/** Under the 30 seconds after which service managers commonly kill. */
const GRACE_MS = 20_000;
const SIGNALS = ["SIGTERM", "SIGINT"] as const;

/** Serves until a signal comes. A second one, or work that outlasts the grace, ends the process at once. */
export async function serve(
  environment: Environment,
  overrides: Partial<Config["server"]>,
  onReady?: (server: RunningServer) => Promise<void>,
): Promise<void> {
  const log = jsonLog(process.stderr);
  const signalled = new Promise<string>((resolve) => {
    for (const signal of SIGNALS) process.once(signal, resolve);
  });
  const server = await startServer({
    loadConfig: () => loadConfig(environment, { server: overrides }),
    log,
    jobs: JOBS,
  });
  try {
    await onReady?.(server);
    if ((await listTokens(server.runtime.db)).length === 0) {
      log("warn", "no tokens", { next: "Run `haima token create AGENT` on this machine." });
    }
    log("info", "stopping", { signal: await signalled });
  } finally {
    setTimeout(() => process.exit(), GRACE_MS).unref();
    await server.close();
  }
}
