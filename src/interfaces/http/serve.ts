import { loadConfig } from "../../store/settings/load.ts";
import type { Config, Environment } from "../../store/settings/settings.ts";
import { listTokens } from "../../workflows/credentials/sql.ts";
import { JOBS_OF_A_SERVER } from "../app/jobs.ts";
import { announce } from "./announcement.ts";
import { jsonLog } from "./log.ts";
import { startServer } from "./server.ts";

/** Under the 30 seconds after which service managers commonly kill. */
const GRACE_MS = 20_000;
const SIGNALS = ["SIGTERM", "SIGINT"] as const;

/** Serves until a signal comes. The same signal again, or work that outlasts the grace, ends the process at once. */
export async function serve(
  environment: Environment,
  overrides: Partial<Config["server"]>,
): Promise<{ url: string; stopped: Promise<void> }> {
  const log = jsonLog(process.stderr);
  const server = await startServer({
    config: await loadConfig(environment, { server: overrides }),
    log,
    jobs: JOBS_OF_A_SERVER,
  });
  const signalled = new Promise<string>((resolve) => {
    for (const signal of SIGNALS) process.once(signal, resolve);
  });
  const stopped = signalled.then((signal) => {
    log("info", "stopping", { signal });
    setTimeout(() => process.exit(), GRACE_MS).unref();
    return server.close();
  });
  const { config, db } = server.runtime;
  announce(config.home, server);
  if ((await listTokens(db)).length === 0) {
    log("warn", "no tokens", { next: "Run `haima token create AGENT` on this machine." });
  }
  return { url: server.url, stopped };
}
