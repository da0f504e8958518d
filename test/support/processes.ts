import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";

export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
export const LIBRARY = new URL("../../dist/api/index.mjs", import.meta.url).href;

/** Starts node, and kills it when the test ends. `finished` gives its exit code and output. */
export function startNode(env, args, { cwd = env.HOME, input = "" } = {}) {
  const child = spawn(process.execPath, args, { env, cwd });
  onTestFinished(() => void child.kill("SIGKILL"));
  child.stdin.on("error", () => undefined).end(input);
  const parts = Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { child, finished: parts.then(([stdout, stderr, [code]]) => ({ code, stdout, stderr })) };
}

/** Runs the built command. */
export function haima(env, args, options = {}) {
  return startNode(env, [CLI, ...args], options).finished;
}

export async function haimaJson(env, args, options = {}) {
  const { code, stdout, stderr } = await haima(env, ["--json", ...args], options);
  if (code !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

/** The official client, connected to the built `haima mcp`. */
export async function mcpClient(env, args = [], { cwd = env.HOME, name = "test-client" } = {}) {
  const client = new Client({ name, version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp", ...args], env, cwd }));
  onTestFinished(() => client.close());
  return client;
}

/** The built `haima serve`, on a free port. */
export async function serve(env) {
  const child = spawn(process.execPath, [CLI, "serve", "--port", "0"], { env, cwd: env.HOME, detached: true });
  // Its group holds its process for upkeep, which would go on writing to a folder that is being removed.
  onTestFinished(() => {
    try {
      process.kill(-child.pid, "SIGKILL");
    } catch {}
  });
  const lines = on(createInterface({ input: child.stderr }), "line");
  const logged = async (event) => {
    for (;;) {
      const entry = JSON.parse((await lines.next()).value[0]);
      if (entry.event === event) return entry;
    }
  };
  return { child, logged, url: (await logged("listening")).url };
}
