import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folder } from "../../support/folders.ts";
import { startTestServer } from "../../support/http.ts";
import { haima } from "../../support/processes.ts";
import { open, storeAt } from "../../support/store.ts";
import { exported, fill, recordsOf } from "./filled.ts";

async function serving(settings = {}) {
  const server = await startTestServer(settings);
  const secret = await server.token("user", { access: "owner" });
  const post = async (name, input) => {
    const headers = { Authorization: `Bearer ${secret}`, "Content-Type": "application/json" };
    return (await fetch(`${server.url}/v1/${name}`, { method: "POST", headers, body: JSON.stringify(input) })).json();
  };
  return { server, post, environment: server.clientEnvironment(secret) };
}

test("a server writes only in its backups folder, and reads only there and in its roots", async () => {
  const [root, outside] = [folder(), folder()];
  const { server, post } = await serving({ roots: [root] });
  const local = await open(server.environment);
  await local.remember({ text: "kept" });
  const files = { restore: (await local.backup({ path: outside })).path, import: await exported(local) };
  for (const name of ["backup", "export"]) {
    for (const path of [join(outside, "x"), join(root, "x"), "../x", "..", "~/x"]) {
      expect((await post(name, { path })).error.code).toBe("FORBIDDEN");
    }
    expect((await post(name, { path: name })).path).toBe(join(server.home, "backups", name));
  }
  expect([readdirSync(root), readdirSync(outside).length]).toEqual([[], 1]);
  for (const [name, file] of Object.entries(files)) {
    symlinkSync(file, join(root, name));
    for (const path of [file, join(root, name), "../haima.db"])
      expect((await post(name, { path })).error.code).toBe("FORBIDDEN");
  }
  // The memory, and the token's agent.
  expect(await post("import", { path: "export" })).toMatchObject({ added: 0, unchanged: 2 });
  expect(await post("restore", { path: "backup", yes: true })).toMatchObject({ memories: 1 });
});

test("a reader's token exports its own projects to its own disk, and nothing else", async () => {
  const { server } = await serving();
  await fill(storeAt(server.environment));
  const reader = async (options) =>
    open(server.clientEnvironment(await server.token("guest", { access: "read", ...options })));
  const limited = await reader({ projects: ["kiln"] });
  const records = (await recordsOf(limited)).slice(1, -1);
  expect(records.map(({ project }) => project)).toEqual(Array(9).fill("kiln"));
  await expect(exported(limited, { project: "glaze" })).rejects.toMatchObject({ code: "FORBIDDEN" });
  await expect(limited.import({ path: await exported(limited) })).rejects.toMatchObject({ code: "FORBIDDEN" });
  expect(JSON.stringify(await recordsOf(await reader({})))).not.toMatch(/sealed|hidden|secret|tombstone/);
  expect(existsSync(join(server.home, "backups"))).toBe(false);
});

test("restoring does not revive a revoked token", async () => {
  const { server, post } = await serving();
  const { id, token } = await post("create_token", { agent: "gone" });
  const { path } = await post("backup", {});
  await post("revoke_token", { id });
  expect(await post("restore", { path, yes: true })).toMatchObject({ path });
  await expect((await open(server.clientEnvironment(token))).status()).rejects.toMatchObject({
    code: "UNAUTHENTICATED",
  });
});

test("a client cannot move its server's store", async () => {
  const { environment } = await serving();
  expect((await haima(environment, ["move", "sqlite"])).stderr).toContain("Run this on the server");
});
