import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test, vi } from "vitest";
import { folder, git, jsonLines } from "../../support/folders.ts";
import { CLI, haima, haimaJson, mcpClient } from "../../support/processes.ts";
import { freshEnvironment, open, texts } from "../../support/store.ts";
import { holdings, replica } from "./support.ts";

const RCLONE = process.env.HAIMA_TEST_RCLONE;

/** Two machines write offline, one purges, and `carry` is all that passes between their folders. */
async function exchangeThrough(paths, carry, wish) {
  const [a, b] = [await replica(paths[0], { wish }), await replica(paths[1], { wish })];
  const round = async () => {
    for (const [at, one] of [a, b, a].entries()) {
      await carry(paths[at % 2]);
      await one.sync();
      await carry(paths[at % 2]);
    }
  };
  const { id } = await a.memory.remember({ text: "canary zq9" });
  await round();
  expect(await texts(b.memory, "zq9")).toHaveLength(1);
  await b.memory.forget({ id, purge: true });
  for (let count = 0; count < 14; count++) {
    for (const [at, one] of [a, b].entries()) {
      await one.memory.remember({ text: `offline note ${at} ${count}` });
      await one.sync();
    }
  }
  await round();
  await round();
  expect(await holdings(a.memory)).toEqual(await holdings(b.memory));
  expect((await a.memory.status()).memories).toBe(28);
  expect(readdirSync(paths[0]).sort()).toEqual(readdirSync(paths[1]).sort());
}

test("through a git repository, with no merge conflict", async () => {
  const [origin, ...clones] = [folder(), folder(), folder()];
  git(origin, "init", "--bare");
  git(clones[0], "clone", origin, ".");
  git(clones[0], "commit", "--allow-empty", "-m", "Begin");
  git(clones[0], "push", "origin", "main");
  git(clones[1], "clone", origin, ".");
  await exchangeThrough(clones, (clone) => {
    git(clone, "add", "-A");
    git(clone, "commit", "--allow-empty", "-m", "Sync");
    git(clone, "pull", "--no-rebase", "--no-edit", "-X", "find-renames=100%", "origin", "main");
    git(clone, "push", "origin", "main");
  });
});

test.runIf(RCLONE)("encrypted, through rclone and its WebDAV server on loopback", async () => {
  const env = { HOME: folder() };
  const server = spawn(RCLONE, ["serve", "webdav", folder(), "--addr", "127.0.0.1:0"], { env });
  onTestFinished(() => void server.kill());
  let url = "";
  for await (const line of createInterface({ input: server.stderr })) {
    url = /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0] ?? "";
    if (url) break;
  }
  server.stderr.resume();
  const begun = new Set();
  const carry = (path) => {
    const remote = `:webdav,url='${url}':`;
    const first = begun.has(path) && readdirSync(path).length > 1 ? [] : ["--resync"];
    execFileSync(RCLONE, ["bisync", path, remote, "--force", "--size-only", ...first], { env, stdio: "pipe" });
    if (readdirSync(path).length > 1) begun.add(path);
  };
  await exchangeThrough([folder(), folder()], carry, { plain: false, passphrase: "horse" });
});

test("a process that is killed in mid-sync loses nothing, and the next run does not wait for it", async () => {
  const [path, env] = [folder(), freshEnvironment()];
  const messages = Array.from({ length: 9_000 }, (_, at) => ({ role: "user", content: `message ${at}` }));
  const memory = await open(env);
  await memory.ingest({ paths: [folder({ "chat.jsonl": jsonLines(...messages) })] });
  const child = spawn(process.execPath, [CLI, "sync", path, "--plain"], { env, cwd: env.HOME });
  const ended = once(child, "exit");
  await vi.waitUntil(() => readdirSync(path).length > 1, { timeout: 200_000, interval: 2 });
  child.kill("SIGKILL");
  await ended;
  expect((await haima(env, ["sync"])).stdout).toMatch(/^Sent \d+ records?, and received 0/);
  const other = await replica(path);
  expect(await other.sync()).toMatchObject({ received: 9_000 });
});

test("the command remembers its folder, and an agent's session then syncs in the background", async () => {
  const [path, env] = [join(folder(), "new"), freshEnvironment()];
  expect(await haimaJson(env, ["sync", path, "--plain"])).toMatchObject({ sent: 0, received: 0, conflicts: 0 });
  const other = await replica(path);
  await other.memory.remember({ text: "written on the desktop" });
  await other.sync();
  await (await mcpClient(env)).callTool({ name: "status", arguments: {} });
  const memory = await open(env);
  await vi.waitUntil(async () => (await texts(memory, "desktop")).length > 0, { timeout: 150_000, interval: 1_000 });
  expect((await haima(env, ["doctor"])).stdout).toContain("last heard from");
});
