import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { createServer } from "node:https";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from "undici";
import { describe, expect, onTestFinished, test } from "vitest";
import { folder } from "../../support/folders.ts";
import { applicant, HOUR, REDIRECT, serverWithClock } from "./oauth-client.ts";
import { post, send } from "./requests.ts";

/** An HTTPS server on loopback, whose certificate this process trusts until the test ends. */
async function secureServer(handle) {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(folder(), name));
  const subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"];
  const kind = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "1"];
  execFileSync("openssl", ["req", "-x509", ...kind, ...subject, "-keyout", key, "-out", cert], { stdio: "pipe" });
  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  const before = getGlobalDispatcher();
  setGlobalDispatcher(new Agent({ connect: { ca: readFileSync(cert) } }));
  onTestFinished(() => {
    setGlobalDispatcher(before);
    server.close().closeAllConnections();
  });
  return `https://127.0.0.1:${server.address().port}`;
}

test("the official client signs in and refreshes behind an HTTPS proxy, and its secret works only there", async () => {
  const { server, clock, owner } = await serverWithClock();
  await post(server, owner, "remember", { text: "The kiln budget" });
  const origin = await secureServer((asked, answer) => {
    const headers = { ...asked.headers, "x-forwarded-proto": "https" };
    const passed = request(server.url + asked.url, { method: asked.method, headers }, (reply) =>
      reply.pipe(answer.writeHead(reply.statusCode, reply.headers)),
    );
    asked.pipe(passed.on("error", () => answer.destroy()));
  });
  const kept = {};
  const keep = (name) => (value) => void Object.assign(kept, { [name]: value });
  const authProvider = {
    redirectUrl: REDIRECT,
    clientMetadata: { client_name: "Web Agent", redirect_uris: [REDIRECT] },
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
  const transport = () => new StreamableHTTPClientTransport(new URL(`${origin}/mcp`), { authProvider });
  const [first, client] = [transport(), new Client({ name: "web", version: "1" })];
  await expect(new Client({ name: "web", version: "1" }).connect(first)).rejects.toThrow();
  expect(kept.address.origin).toBe(origin);
  const page = (await fetch(kept.address, { redirect: "manual" })).headers.get("location");
  const answer = { request: new URLSearchParams(page.split("?")[1]).get("request"), allow: true, all: true };
  const headers = { Authorization: `Bearer ${owner}`, Origin: origin };
  const consent = await fetch(`${origin}/oauth/consent`, { method: "POST", headers, body: JSON.stringify(answer) });
  const { searchParams } = new URL((await consent.json()).redirect);
  expect(searchParams.get("iss")).toBe(origin);
  await first.finishAuth(searchParams);

  await client.connect(transport());
  onTestFinished(() => client.close());
  const before = kept.tokens.access_token;
  clock.ahead = 2 * HOUR;
  const found = await client.callTool({ name: "search", arguments: { query: "budget" } });
  expect(JSON.stringify(found)).toContain("The kiln budget");
  expect(kept.tokens.access_token).not.toBe(before);
  expect((await send(server, "/mcp", { token: kept.tokens.access_token, body: {} })).status).toBe(401);
});

describe("a client that is described by a document", () => {
  async function described(isListed) {
    const asked = [];
    const origin = await secureServer(({ url }, answer) => {
      asked.push(url);
      const document = { client_id: origin + url, client_name: "Desk App", redirect_uris: [REDIRECT] };
      const faults = {
        "/other": { client_id: `${origin}/good` },
        "/large": { padding: "x".repeat(20_000) },
        "/unsafe": { redirect_uris: ["javascript:alert(1)"] },
        "/secret": { token_endpoint_auth_method: "client_secret_basic" },
        "/elsewhere": { redirect_uris: [`${REDIRECT}2`] },
      };
      if (url === "/moved") answer.writeHead(302, { location: "/good" }).end();
      else answer.writeHead(url === "/gone" ? 404 : 200).end(JSON.stringify({ ...document, ...faults[url] }));
    });
    const app = await applicant({ server: { client_hosts: isListed ? [new URL(origin).host] : [] } });
    const metadata = (await send(app.server, "/.well-known/oauth-authorization-server")).body;
    expect(metadata.client_id_metadata_document_supported).toBe(isListed);
    return { ...app, origin, asked };
  }

  test("signs in without registering, and nothing is fetched before an owner is there", async () => {
    const { server, owner, query, consent, trade, form, status, origin, asked } = await described(true);
    const client = { client_id: `${origin}/good` };
    expect((await send(server, `/oauth/authorize?${query(client)}`)).status).toBe(302);
    expect((await consent({}, await server.token("writer"), client)).status).toBe(403);
    expect((await trade("guess", client)).status).toBe(400);
    expect(asked).toEqual([]);
    expect((await consent({ allow: undefined }, owner, client)).body).toMatchObject({
      name: "Desk App",
      site: "app.example",
    });
    const code = new URL((await consent({}, owner, client)).body.redirect).searchParams.get("code");
    const { refresh_token } = (await trade(code, client)).body;
    const renewed = await form("/oauth/token", { grant_type: "refresh_token", refresh_token, ...client });
    expect([await status(renewed.body.access_token), asked]).toEqual([200, ["/good", "/good"]]);
  });

  test("is refused for a faulty document, and no redirect is followed", async () => {
    const { owner, consent, origin, asked } = await described(true);
    const paths = ["/other", "/large", "/unsafe", "/secret", "/elsewhere", "/moved", "/gone"];
    const malformed = ["/", "/a/../good", "/good#part"].map((path) => origin + path);
    for (const client_id of [
      ...paths.map((path) => origin + path),
      ...malformed,
      `${origin.replace("https", "http")}/good`,
    ])
      expect((await consent({}, owner, { client_id })).status, client_id).toBe(400);
    expect(asked).toEqual(paths);
  });

  test("is not fetched from a host that the owner has not listed", async () => {
    const { owner, consent, origin, asked } = await described(false);
    const { status, raw } = await consent({}, owner, { client_id: `${origin}/good` });
    expect([status, raw, asked]).toEqual([403, expect.stringContaining("server.client_hosts"), []]);
  });
});
