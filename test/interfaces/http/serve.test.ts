import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { haima, haimaJson, serve } from "../../support/processes.ts";
import { freshEnvironment } from "../../support/store.ts";
import { post } from "./requests.ts";

test("tokens made and revoked on the server's machine count at once", async () => {
  const env = freshEnvironment();
  const server = await serve(env);
  expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect((await server.logged("no tokens")).next).toContain("haima token create");
  const made = await haimaJson(env, [
    "token",
    "create",
    "Laptop",
    "--project",
    "a",
    "--project",
    "b",
    "--tools",
    "mem,default",
  ]);
  expect(made).toMatchObject({ agent: "laptop", access: "write", projects: ["a", "b"], tools: ["mem", "default"] });
  expect((await post(server, made.token, "status")).status).toBe(200);
  await haimaJson(env, ["token", "revoke", made.id]);
  expect((await post(server, made.token, "status")).body.error.message).toBe("This token is revoked.");
  expect((await haima(env, ["token", "list"])).stdout).toContain("revoked");
  expect((await haima(env, ["serve", "--port", new URL(server.url).port])).stderr).toContain("is in use");
});

test("a signal lets the request under way finish", async () => {
  const env = freshEnvironment();
  const { token } = await haimaJson(env, ["token", "create", "a"]);
  const server = await serve(env);
  const headers = { Authorization: `Bearer ${token}`, Expect: "100-continue" };
  const sending = request(`${server.url}/v1/remember`, { method: "POST", headers });
  await once(sending, "continue");
  const exited = once(server.child, "exit");
  server.child.kill("SIGTERM");
  await server.logged("stopping");
  const [response] = await once(sending.end('{"text":"the last word"}'), "response");
  const { id } = await json(response);
  expect(await exited).toEqual([0, null]);
  expect((await haimaJson(env, ["get", id])).text).toBe("the last word");
});
