import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import { HaimaError, messageOf } from "../../base/errors.ts";
import { randomId } from "../../base/ids.ts";
import { say } from "../../base/locale/say.ts";
import { VERSION } from "../../base/package.ts";
import { closeRuntime, type Runtime } from "../../store/runtime/context.ts";
import { settingsState } from "../../store/runtime/follow-settings.ts";
import { type Job, startJobs } from "../../store/runtime/jobs.ts";
import type { Config } from "../../store/settings/settings.ts";
import { openStore } from "../app/open.ts";
import { createApp } from "./app.ts";
import { Dispatcher } from "./dispatcher.ts";
import type { Log } from "./log.ts";
import { Metrics } from "./metrics.ts";
import { shareModel } from "./share-model.ts";

/** Longer than the idle time of common proxies, which would otherwise reuse a connection just as it is closed. */
const KEEP_ALIVE_MS = 65_000;
const SWEEP_MS = 25;

export interface ServerOptions {
  config: Config;
  log: Log;
  jobs: Job[];
  now?: () => number;
}

export interface RunningServer {
  url: string;
  instance: string;
  runtime: Runtime;
  /** Takes no more requests, finishes those under way, gives back its leases and closes the store. */
  close(): Promise<void>;
}

/** Where a client on this machine reaches a server that listens on `host`. */
function localUrl(host: string, port: number): string {
  const address = { "0.0.0.0": "127.0.0.1", "::": "::1" }[host] ?? host;
  return `http://${address.includes(":") ? `[${address}]` : address}:${port}`;
}

async function listen(server: Server, { host, port }: Config["server"]): Promise<string> {
  try {
    await once(server.listen(port, host), "listening");
    return localUrl(host, (server.address() as AddressInfo).port);
  } catch (error) {
    const isTaken = (error as NodeJS.ErrnoException).code === "EADDRINUSE";
    throw new HaimaError(
      isTaken ? "CONFLICT" : "INVALID_CONFIG",
      isTaken ? say`Port ${port} is in use on ${host}.` : say`Cannot listen on ${host}:${port}: ${messageOf(error)}.`,
      "Choose another with --port or --host.",
    );
  }
}

export async function startServer({ config, log, jobs, now }: ServerOptions): Promise<RunningServer> {
  const runtime = await openStore(config, now);
  const metrics = new Metrics();
  const dispatcher = new Dispatcher(runtime, metrics, log);
  settingsState(runtime).listener = (reason) =>
    reason ? log("error", "settings kept", { reason }) : log("info", "settings reloaded");
  const instance = randomId("i");
  const { fetch } = createApp({ runtime, dispatcher, metrics, log, instance });
  const server = createAdaptorServer({ fetch }) as Server;
  server.keepAliveTimeout = KEEP_ALIVE_MS;
  const url = await listen(server, runtime.config.server).catch(async (error) => {
    await closeRuntime(runtime);
    throw error;
  });
  const stopSharing = await shareModel(runtime, log);
  const stopJobs = startJobs(runtime, jobs, ({ name, error }) => {
    if (error) log("error", "job failed", { job: name, reason: error });
  });
  log("info", "listening", { url, store: runtime.db.location, version: VERSION, pid: process.pid });

  const shutDown = async (): Promise<void> => {
    // A connection that was busy at first falls idle later, and a client that never pauses is told to let go.
    server.prependListener("request", (_request, response) => response.setHeader("Connection", "close"));
    const sweep = setInterval(() => server.closeIdleConnections(), SWEEP_MS);
    await Promise.all([once(server.close(), "close"), stopJobs()]);
    clearInterval(sweep);
    stopSharing();
    await Promise.allSettled(dispatcher.underWay);
    await closeRuntime(runtime);
    log("info", "stopped");
  };
  let closing: Promise<void> | undefined;
  return { url, instance, runtime, close: () => (closing ??= shutDown()) };
}
