import { Console } from "node:console";
import { once } from "node:events";
import { dirname } from "node:path";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { shrinkWhenIdle } from "../../base/idle-memory.ts";
import { isSparePlugin } from "../../outside/hosts/claude-code/servers.ts";
import { findRepository } from "../../store/runtime/place.ts";
import { expandPath, userHome } from "../../store/settings/home.ts";
import type { Config } from "../../store/settings/settings.ts";
import { JOBS_OF_A_SESSION } from "../app/jobs.ts";
import { type Connection, connect } from "../client/connect.ts";
import type { Call } from "../client/connection.ts";
import type { Session } from "../client/tool.ts";
import { hookTool, SILENT_HOOKS } from "./hook-tool.ts";
import { createMcpServer } from "./server.ts";
import { toolsOf } from "./sets.ts";

const GRACE_MS = 1_500;

/** Hosts often start servers in `/` or the home folder, which must not open the whole disk. */
function rootsFor(config: Config, directory: string): string[] {
  const here = findRepository(directory)?.root ?? directory;
  const isTooWide =
    dirname(here) === here ||
    `${userHome(config.environment)}/`.replaceAll("\\", "/").startsWith(`${here.replaceAll("\\", "/")}/`);
  return [
    ...config.roots.map((root) => expandPath(root, config.environment, config.home)),
    ...(isTooWide ? [] : [here]),
  ];
}

/** Serves until stdin closes. The store is not opened before the first tool call, unless hooks will call. */
export async function serveMcp(
  config: Config,
  workingDirectory: string,
  sets: string[],
  textOnly?: boolean,
): Promise<void> {
  // Stdout carries the protocol alone, whatever a dependency prints.
  globalThis.console = new Console(process.stderr);
  const directory = config.environment.CLAUDE_PROJECT_DIR || workingDirectory;
  const isSpare = isSparePlugin(config.environment, directory);
  const tools = isSpare ? [] : await toolsOf(sets);
  const pending = new Set<Promise<unknown>>();
  let connection: Connection | undefined;
  const sessionOn = ({ call, caller, as }: Connection): Session => {
    const tracked: Call = (name, input, options) => {
      const result = call(name, input, options);
      pending.add(result);
      return result.finally(() => pending.delete(result));
    };
    return { config, caller, call: tracked, as: as && ((agent) => sessionOn(as(agent))) };
  };
  const storeFor = (defaultAgent: string | undefined): Connection => {
    connection ??= connect(config, {
      directory,
      defaultAgent,
      access: sets.includes("read-only") ? "read" : "write",
      roots: rootsFor(config, directory),
      jobs: JOBS_OF_A_SESSION,
    });
    return connection;
  };
  // An agent waits for each hook, so a server that is away gets no second try.
  const storeOfHooks = (defaultAgent: string | undefined): Connection =>
    config.url
      ? connect(
          { ...config, url_retry_seconds: 0 },
          { directory, defaultAgent, connection: storeFor(defaultAgent).caller.connection },
        )
      : storeFor(defaultAgent);
  const hooks = isSpare ? SILENT_HOOKS : hookTool(config, storeOfHooks);
  // The SDK's own way to the streams does not survive bundling.
  const transport = new StdioServerTransport(process.stdin, process.stdout);
  serveStdio(() => createMcpServer(tools, (client) => sessionOn(storeFor(client)), { textOnly, hooks }), { transport });
  shrinkWhenIdle(process.stdin);
  await Promise.race([
    once(process.stdin, "end"),
    once(process, "SIGTERM"),
    once(process, "SIGINT"),
    once(process, "SIGHUP"),
  ]);
  setTimeout(() => process.exit(0), GRACE_MS).unref();
  await Promise.allSettled([hooks.close(), ...pending]);
  await connection?.close();
}
