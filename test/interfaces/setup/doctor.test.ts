import { once } from "node:events";
import { utimesSync } from "node:fs";
import { createServer } from "node:http";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, it, onTestFinished } from "vitest";
import { machine } from "../../support/machine.ts";
import { CLI } from "../../support/processes.ts";

async function failures({ run }) {
  const { code, stdout } = await run("doctor", "--json");
  const failed = JSON.parse(stdout).checks.filter(({ ok }) => !ok);
  expect(code).toBe(failed.length > 0 ? 1 : 0);
  for (const { fix } of failed) expect(fix).toBeTruthy();
  return failed.map(({ name }) => name);
}

function editState(user, change) {
  const state = JSON.parse(user.read(".haima/hosts/claude-code.json"));
  change(state.installations[0]);
  user.write({ ".haima/hosts/claude-code.json": JSON.stringify(state) });
}

it("passes on a sound store, and its round trip leaves nothing behind", async () => {
  const user = machine();
  await user.json("remember", "一件事");
  const { checks } = await user.json("doctor");
  expect(checks).toContainEqual(expect.objectContaining({ name: "round trip", ok: true }));
  expect(await user.count()).toBe(1);
  expect(await user.found("海馬")).toEqual([]);
});

it("finds and mends a gap in the index", async () => {
  const user = machine();
  await user.json("remember", "快取改用 Redis");
  const database = new DatabaseSync(user.path(".haima/haima.db"));
  database.exec("delete from segments");
  database.close();
  expect(await failures(user)).toContain("keyword index");
  expect((await user.json("doctor", "--fix")).ok).toBe(true);
  expect(await user.found("快取")).toHaveLength(1);
});

it("names a store that is no database, and still checks the hosts", async () => {
  const user = machine({ ".haima/haima.db": "not a database".repeat(100) });
  await user.json("setup", "cursor", "--yes");
  user.write({ ".cursor/mcp.json": "{}" });
  expect(await failures(user)).toEqual(["store", "cursor configuration"]);
  await user.run("doctor", "--fix");
  expect(user.read(".cursor/mcp.json")).toBe("{}");
});

it("names a model that does not answer", async () => {
  const server = createServer((_, response) => response.writeHead(401).end()).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close());
  const user = machine({
    ".haima/config.yaml": `embeddings: { model: m, url: "http://127.0.0.1:${server.address().port}" }`,
  });
  expect(await failures(user)).toEqual(["embeddings"]);
});

it("mends a host that starts haima from where it no longer is", async () => {
  const user = machine();
  await user.json("setup", "claude-code", "--yes");
  const before = user.read(".claude/settings.json");
  user.write({ ".claude/settings.json": before.replaceAll(CLI, "/gone/cli.js") });
  editState(user, (installation) => installation.command.splice(1, 1, "/gone/cli.js"));
  expect(await failures(user)).toEqual(["claude-code configuration"]);
  await user.json("doctor", "--fix");
  expect(user.read(".claude/settings.json")).toBe(before);
});

it("says, with status and wake-up, that transcripts grew for a day with nothing captured", async () => {
  const user = machine();
  await user.json("setup", "claude-code", "--yes");
  editState(user, (installation) => Object.assign(installation, { time: Date.now() - 3 * 86_400_000 }));
  const anHourAgo = new Date(Date.now() - 3_600_000);
  utimesSync(user.transcript("s1", ["never captured"]).transcript_path, anHourAgo, anHourAgo);
  expect(await failures(user)).toEqual(["claude-code capture"]);
  expect((await user.json("status")).capture).toMatchObject([{ host: "claude-code", stale: true }]);
  expect((await user.json("wake-up")).text).toContain("haima doctor");
  await user.json("doctor", "--fix");
  expect(await user.count()).toBe(1);
});
