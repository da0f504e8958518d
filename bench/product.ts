// The built product, driven from outside as a user would.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import { CLI } from "./measure.ts";
import type { Reply } from "./scoring.ts";

const REPORT_PEAK = `data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))`;

export interface Run {
  seconds: number;
  peak_mb: number;
}

export function runNode(args: string[], env: NodeJS.ProcessEnv): Run {
  const started = performance.now();
  const { status, stderr } = spawnSync(process.execPath, args, { env, cwd: env.HOME, encoding: "utf8" });
  if (status !== 0) throw new Error(stderr);
  const peaks = [...stderr.matchAll(/^peak (\d+)/gm)].map(([, kilobytes]) => Number(kilobytes) / 1024);
  return { seconds: (performance.now() - started) / 1000, peak_mb: Math.round(Math.max(0, ...peaks)) };
}

export function mine(folder: string, flags: string[], env: NodeJS.ProcessEnv): Run {
  return runNode(["--import", REPORT_PEAK, CLI, "mine", folder, ...flags], env);
}

export interface McpProcess {
  search(input: object): Promise<Reply>;
  call(tool: string, input: object): Promise<unknown>;
  /** Linux only, as are the next three. */
  cpuSeconds(): number;
  /** Waits until it has stopped working. */
  settled(): Promise<void>;
  residentMegabytes(): number;
  /** A page that several processes share, such as Node's own code, is divided among them. */
  proportionalMegabytes(): number;
  close(): Promise<unknown>;
}

/** Speaks JSON-RPC itself, one request at a time, so that no client library's validation is timed. */
export async function startMcp(env: NodeJS.ProcessEnv, cwd = env.HOME): Promise<McpProcess> {
  const child = spawn(process.execPath, [CLI, "mcp"], { env, cwd, stdio: ["pipe", "pipe", "inherit"] });
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let id = 0;
  const ask = async (method: string, params: object): Promise<{ structuredContent: Reply }> => {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params })}\n`);
    const { result, error } = JSON.parse((await replies.next()).value);
    if (error || result.isError) throw new Error(JSON.stringify(error ?? result.content));
    return result;
  };
  await ask("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "bench", version: "1" },
  });
  child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", method: "notifications/initialized" })}\n`);
  const cpuSeconds = (): number =>
    readdirSync(`/proc/${child.pid}/task`).reduce(
      (sum, thread) =>
        sum + Number.parseInt(readFileSync(`/proc/${child.pid}/task/${thread}/schedstat`, "utf8"), 10) / 1e9,
      0,
    );
  const megabytes = (line: RegExp): number =>
    Math.round(Number(line.exec(readFileSync(`/proc/${child.pid}/smaps_rollup`, "utf8"))![1]) / 1024);
  return {
    call: (name, input) => ask("tools/call", { name, arguments: input }),
    cpuSeconds,
    async settled() {
      for (let before = -1; cpuSeconds() - before > 0.005; await pause(500)) before = cpuSeconds();
    },
    search: async (input) => (await ask("tools/call", { name: "search", arguments: input })).structuredContent,
    residentMegabytes: () => megabytes(/^Rss:\s*(\d+)/m),
    proportionalMegabytes: () => megabytes(/^Pss:\s*(\d+)/m),
    close: () => once(child.stdin.end() && child, "exit"),
  };
}
