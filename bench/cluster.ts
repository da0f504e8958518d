import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { type Haima, openMemory } from "../src/index.ts";
import { CLI, scratchFolder } from "./measure.ts";

const POSTGRES = fileURLToPath(new URL("../scripts/postgres.sh", import.meta.url));
const run = promisify(execFile);

interface Server {
  child: ChildProcess;
  url: string;
}

async function end({ child }: Server, signal: NodeJS.Signals): Promise<void> {
  if (child.kill(signal)) await once(child, "exit");
}

/** One server on SQLite or, given PostgreSQL's binaries, two on a database of their own. All in a temporary folder. */
export class Cluster {
  readonly root = scratchFolder();
  readonly #binaries: string | undefined;
  readonly #servers: Server[] = [];
  #databaseUrl: string | undefined;
  #ownerToken = "";
  #stopping: Promise<void> | undefined;

  constructor(binaries: string | undefined) {
    this.#binaries = binaries;
    // Under root, PostgreSQL runs as another user.
    chmodSync(this.root, 0o755);
  }

  #environment(home: string, variables: Record<string, string | undefined>): Record<string, string | undefined> {
    return { PATH: process.env.PATH, HOME: this.root, HAIMA_HOME: join(this.root, home), ...variables };
  }

  async #database(action: "start" | "stop", option: string): Promise<string> {
    return (await run(POSTGRES, [action, this.#binaries!, join(this.root, "postgres"), option])).stdout.trim();
  }

  async #serve(index: number, port: string): Promise<void> {
    const env = this.#environment(`server${index}`, {
      HAIMA_DATABASE_URL: this.#databaseUrl,
      HAIMA_SERVER_LOG: "problems",
    });
    const child = spawn(process.execPath, [CLI, "serve", "--port", port], { env, stdio: ["ignore", "ignore", "pipe"] });
    const url = await new Promise<string>((resolve, reject) => {
      child.once("exit", () => reject(new Error("A server did not start")));
      createInterface({ input: child.stderr }).on("line", (line) => {
        if (line.includes('"listening"')) resolve(JSON.parse(line).url);
        else if (!line.startsWith("{") || line.includes('"fault"')) console.error(line);
      });
    });
    this.#servers[index] = { child, url };
  }

  async start(): Promise<void> {
    if (this.#binaries) this.#databaseUrl = await this.#database("start", "-c fsync=on");
    await Promise.all((this.#binaries ? [0, 1] : [0]).map((index) => this.#serve(index, "0")));
    const env = this.#environment("server0", { HAIMA_DATABASE_URL: this.#databaseUrl });
    const { stdout } = await run(process.execPath, [CLI, "--json", "token", "create", "owner", "--access", "owner"], {
      env,
    });
    this.#ownerToken = JSON.parse(stdout).token;
  }

  #open(url: string, token: string): Promise<Haima> {
    return openMemory({
      upkeep: false,
      environment: this.#environment("client", {}),
      directory: this.root,
      url,
      token,
      url_retry_seconds: 0,
    });
  }

  /** A new agent's handle on each server. They do not retry by themselves. */
  async connect(agent: string): Promise<Haima[]> {
    const { token } = await (await this.#open(this.#servers[0]!.url, this.#ownerToken)).createToken({ agent });
    return Promise.all(this.#servers.map(({ url }) => this.#open(url, token)));
  }

  async importThroughServer(path: string): Promise<{ added: number }> {
    const env = this.#environment("client", { HAIMA_URL: this.#servers[0]!.url, HAIMA_TOKEN: this.#ownerToken });
    return JSON.parse((await run(process.execPath, [CLI, "--json", "import", path], { env })).stdout);
  }

  async killAndRestartServer(outageMs: number): Promise<void> {
    await end(this.#servers[0]!, "SIGKILL");
    await sleep(outageMs);
    await this.#serve(0, new URL(this.#servers[0]!.url).port);
  }

  /** An immediate stop, after which PostgreSQL recovers from its log. SQLite lives in the server, and dies with it. */
  async crashAndRestartDatabase(outageMs: number): Promise<void> {
    if (!this.#binaries) return this.killAndRestartServer(outageMs);
    await this.#database("stop", "immediate");
    await sleep(outageMs);
    await this.#database("start", "-c fsync=on");
  }

  stop(): Promise<void> {
    this.#stopping ??= this.#stop();
    return this.#stopping;
  }

  async #stop(): Promise<void> {
    await Promise.all(this.#servers.map((server) => end(server, "SIGTERM")));
    if (this.#databaseUrl) await this.#database("stop", "fast");
  }
}
