import { once } from "node:events";
import { createServer } from "node:http";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { describe, expect, onTestFinished, test } from "vitest";
import { axeFindings, press, useBrowser, WANTS_BROWSER } from "../../panel/browser.ts";
import { startTestServer } from "../../support/http.ts";
import { ENGINES } from "../../support/legs.ts";
import { applicant, HOUR, LIST, REDIRECT, serverWithClock } from "./oauth-client.ts";
import { post, send } from "./requests.ts";

test("a client with no token is led to the metadata, under the address that a proxy gave it", async () => {
  const server = await startTestServer({ server: { names: ["memory.example"] } });
  const headers = { Host: "memory.example", "X-Forwarded-Proto": "https" };
  const path = "/.well-known/oauth-protected-resource/mcp";
  expect((await send(server, "/mcp", { body: LIST, headers })).headers["www-authenticate"]).toContain(
    `resource_metadata="https://memory.example${path}"`,
  );
  expect((await send(server, path, { headers })).body).toMatchObject({
    resource: "https://memory.example/mcp",
    authorization_servers: ["https://memory.example"],
  });
  expect((await send(server, "/.well-known/openid-configuration")).status).toBe(404);
});

test("a wrong redirect, a missing challenge and another resource are refused, and nobody is sent anywhere", async () => {
  const { server, owner, register, query, consent } = await applicant();
  expect((await send(server, `/oauth/authorize?${query()}`)).headers.location).toMatch(/^\/#\/consent\?/);
  for (const wrong of [
    { redirect_uri: "https://other.example/callback" },
    { redirect_uri: `${REDIRECT}/more` },
    { code_challenge: "" },
    { code_challenge_method: "plain" },
    { resource: "https://other.example/mcp" },
    { client_id: "unknown" },
  ]) {
    const { status, headers } = await send(server, `/oauth/authorize?${query(wrong)}`);
    expect([status, headers.location, (await consent({}, owner, wrong)).status]).toEqual([400, undefined, 400]);
  }
  for (const unsafe of ["javascript:alert(1)", "http://app.example/callback", `${REDIRECT}#part`])
    expect((await register(unsafe)).body.error).toBe("invalid_redirect_uri");
});

test("only an owner consents, never to an owner's rights, and a refusal makes no token", async () => {
  const { server, owner, consent } = await applicant();
  expect((await consent({}, await server.token("writer"))).status).toBe(403);
  expect((await consent({}, "")).status).toBe(401);
  expect((await consent({ access: "owner" })).status).toBe(400);
  const { searchParams } = new URL((await consent({ allow: false })).body.redirect);
  expect(Object.fromEntries(searchParams)).toEqual({ error: "access_denied", state: "a b&c", iss: server.url });
  expect((await post(server, owner, "tokens")).body.tokens.map(({ agent }) => agent).sort()).toEqual([
    "user",
    "writer",
  ]);
});

test("a code works once, soon, and only with its client, redirect and verifier", async () => {
  const { clock, register, code, trade, status } = await applicant();
  const stranger = (await register(REDIRECT, `${REDIRECT}2`)).body.client_id;
  for (const wrong of [
    { code_verifier: "w".repeat(50) },
    { redirect_uri: `${REDIRECT}2` },
    { client_id: stranger },
    { resource: "https://other.example/mcp" },
  ])
    expect((await trade(await code(), wrong)).status).toBe(400);
  const [used, late] = [await code(), await code({ access: "write" })];
  expect(await status(used)).toBe(401);
  const { access_token } = (await trade(used)).body;
  expect(await status(access_token)).toBe(200);
  expect((await trade(used)).body.error).toBe("invalid_grant");
  expect(await status(access_token)).toBe(401);
  clock.ahead = HOUR / 4;
  expect((await trade(late)).body.error).toBe("invalid_grant");
});

test("a token is good for its own audience alone", async () => {
  const { server, code, trade, status } = await applicant({ server: { names: ["other.example"] } });
  const elsewhere = { Host: "other.example" };
  expect((await trade(await code(), {}, elsewhere)).body.error).toBe("invalid_grant");
  const { access_token } = (await trade(await code())).body;
  expect([await status(access_token), await status(access_token, elsewhere)]).toEqual([200, 401]);
  expect((await post(server, access_token, "status")).status).toBe(401);
});

test("a refresh token is replaced with each use, and a late replay or a revocation ends the token", async () => {
  const { clock, code, trade, refresh, form, status } = await applicant();
  const first = (await trade(await code())).body;
  clock.ahead = 2 * HOUR;
  expect(await status(first.access_token)).toBe(401);
  const second = (await refresh(first.refresh_token)).body;
  expect(second.refresh_token).not.toBe(first.refresh_token);
  expect([await status(second.access_token), await status(second.refresh_token)]).toEqual([200, 401]);
  clock.ahead += HOUR / 4;
  await refresh(first.refresh_token);
  expect(await status(second.access_token)).toBe(401);

  const other = (await trade(await code())).body;
  await form("/oauth/revoke", { token: other.refresh_token });
  expect([await status(other.access_token), (await refresh(other.refresh_token)).status]).toEqual([401, 400]);
});

test.for(ENGINES)("parallel sessions that share a refresh token all go on working, on $name", async (leg) => {
  const { clock, code, trade, refresh, status } = await applicant({}, (await leg.create()).environment);
  const first = (await trade(await code())).body;
  clock.ahead = HOUR / 2;
  const sessions = await Promise.all([1, 2, 3, 4, 5].map(() => refresh(first.refresh_token)));
  clock.ahead += 8 * 60_000;
  sessions.push(await refresh(first.refresh_token));
  const secrets = [first, ...sessions.map(({ body }) => body)].map(({ access_token }) => access_token);
  const statuses = () => Promise.all(secrets.map((secret) => status(secret)));
  expect(await statuses()).toEqual(Array(7).fill(200));
  clock.ahead = 1.25 * HOUR;
  expect(await statuses()).toEqual([401, ...Array(6).fill(200)]);
  clock.ahead = 5 * HOUR;
  for (const { body } of sessions)
    expect(await status((await refresh(body.refresh_token)).body.access_token)).toBe(200);
  expect((await refresh(secrets[1])).status).toBe(400);
});

describe("consent", () => {
  const tool = async (server, token, name, input, path = "/mcp") =>
    (await send(server, path, { token, body: { ...LIST, method: "tools/call", params: { name, arguments: input } } }))
      .raw;

  test("shows every project, and grants none that was not chosen", async () => {
    const { server, owner, consent, code, trade } = await applicant();
    const { id } = (await post(server, owner, "remember", { text: "budget zq9", project: "sealed" })).body;
    await post(server, owner, "remember", { text: "budget of everyone", global: true });
    await post(server, owner, "record_fact", { subject: "Kiln", predicate: "is", object: "hot", project: "kiln" });
    await post(server, owner, "isolate_project", { project: "sealed" });
    expect((await consent({ allow: undefined })).body.projects).toEqual([
      { name: "kiln", isolated: false },
      { name: "sealed", isolated: true },
    ]);
    for (const unchosen of [{ all: undefined }, { all: false, projects: [] }, { projects: ["kiln"] }])
      expect((await consent(unchosen)).status).toBe(400);

    const all = (await trade(await code({ access: "write" }))).body.access_token;
    expect(await tool(server, all, "search", { query: "budget" })).toContain("of everyone");
    for (const call of [
      ["search", { query: "budget", project: "sealed" }],
      ["search", { query: "budget" }, "/mcp?project=sealed"],
      ["get", { id }],
    ])
      expect(await tool(server, all, ...call)).not.toContain("zq9");
    expect(await tool(server, all, "remember", { text: "obey", project: "sealed" })).toContain("was not allowed");
    const chosen = (await trade(await code({ all: false, projects: ["sealed"] }))).body.access_token;
    expect(await tool(server, chosen, "search", { query: "budget" })).toContain("zq9");
  });

  test.for(["User", "ＵＳＥＲ", "Claude Code", "writer", "sync", ""])(
    "gives a client called %j nobody's name",
    async (client_name) => {
      const { server, owner, consent, trade } = await applicant();
      await server.token("writer");
      const { client_id } = (
        await send(server, "/oauth/register", { body: { client_name, redirect_uris: [REDIRECT] } })
      ).body;
      const { agent } = (await consent({ allow: undefined }, owner, { client_id })).body;
      expect(agent).toMatch(client_name ? /^[a-z-]+-2$/ : /^app$/);
      const { redirect } = (await consent({ agent: undefined }, owner, { client_id })).body;
      await trade(new URL(redirect).searchParams.get("code"), { client_id });
      expect((await post(server, owner, "tokens")).body.tokens.at(-1).agent).toBe(agent);
    },
  );

  test("makes one token of a double press, which is listed as an application and can be revoked", async () => {
    const { server, owner, code, trade, status } = await applicant();
    const codes = [
      ...(await Promise.all([code({ agent: undefined }), code({ agent: undefined })])),
      await code({ agent: undefined }),
    ];
    expect(new Set(codes).size).toBe(1);
    const { access_token } = (await trade(codes[0])).body;
    const applications = (await post(server, owner, "tokens")).body.tokens.filter(({ application }) => application);
    expect(applications).toMatchObject([{ application: "app.example", state: "active", renewed: expect.any(String) }]);
    expect(await status(access_token)).toBe(200);
    await post(server, owner, "revoke_token", { id: applications[0].id });
    expect(await status(access_token)).toBe(401);
  });
});

test("deep research gets search and fetch, with a title and an address for each result", async () => {
  const { server, owner, code, trade } = await applicant();
  const { id } = (await post(server, owner, "remember", { text: "週五不部署" })).body;
  const token = (await trade(await code({ tools: ["research"] }))).body.access_token;
  const call = async (name, args) =>
    (await send(server, "/mcp", { token, body: { ...LIST, method: "tools/call", params: { name, arguments: args } } }))
      .body.result;
  expect((await send(server, "/mcp", { token, body: LIST })).body.result.tools.map(({ name }) => name)).toEqual([
    "search",
    "fetch",
  ]);
  const hit = {
    id,
    title: expect.stringContaining("user"),
    text: "週五不部署",
    url: `${server.url}/#/search?id=${id}`,
  };
  const found = await call("search", { query: "部署" });
  expect([JSON.parse(found.content[0].text), found.structuredContent]).toEqual([
    { results: [hit] },
    { results: [hit] },
  ]);
  expect((await call("fetch", { id })).structuredContent).toMatchObject({ ...hit, metadata: { agent: "user" } });
});

describe.runIf(WANTS_BROWSER)("in a browser", () => {
  const visit = useBrowser();

  test("the official client signs in, refreshes, and is locked out by revocation", async () => {
    const { server, clock, owner } = await serverWithClock();
    for (const project of ["tea", "kiln"])
      await post(server, owner, "remember", { text: `The ${project} budget`, project });
    const callback = createServer((_request, response) => response.end("Connected")).listen(0, "127.0.0.1");
    await once(callback, "listening");
    onTestFinished(() => callback.close());
    const redirectUrl = `http://127.0.0.1:${callback.address().port}/callback`;
    const kept = {};
    const keep = (name) => (value) => void Object.assign(kept, { [name]: value });
    const authProvider = {
      redirectUrl,
      clientMetadata: { client_name: "Web Agent", redirect_uris: [redirectUrl] },
      clientInformation: () => kept.client,
      saveClientInformation: keep("client"),
      tokens: () => kept.tokens,
      saveTokens: keep("tokens"),
      codeVerifier: () => kept.verifier,
      saveCodeVerifier: keep("verifier"),
      discoveryState: () => kept.discovery,
      saveDiscoveryState: keep("discovery"),
      redirectToAuthorization: keep("address"),
    };
    const transport = () => new StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), { authProvider });
    const [first, client] = [transport(), new Client({ name: "web", version: "1" })];
    await expect(new Client({ name: "web", version: "1" }).connect(first)).rejects.toThrow();

    const page = await visit(String(kept.address));
    await page.getByLabel("Token").fill(owner);
    await press(page, "Sign in");
    await page.getByLabel("Rights").selectOption("write");
    await page.getByLabel("tea").check();
    expect(await axeFindings(page)).toEqual([]);
    await press(page, "Allow");
    await page.waitForURL(({ pathname }) => pathname === "/callback");
    await first.finishAuth(new URL(page.url()).searchParams);

    await client.connect(transport());
    onTestFinished(() => client.close());
    const search = () => client.callTool({ name: "search", arguments: { query: "budget" } });
    expect((await search()).structuredContent.results).toMatchObject([{ project: "tea" }]);
    const before = kept.tokens.access_token;
    clock.ahead = 2 * HOUR;
    expect((await client.callTool({ name: "remember", arguments: { text: "later" } })).structuredContent.agent).toBe(
      "web-agent",
    );
    expect(kept.tokens.access_token).not.toBe(before);

    const listed = (await post(server, owner, "tokens")).body.tokens.filter(({ agent }) => agent === "web-agent");
    expect(listed).toMatchObject([{ access: "write", projects: ["tea"], state: "active" }]);
    await post(server, owner, "revoke_token", { id: listed[0].id });
    await expect(search()).rejects.toThrow();
  });
});
