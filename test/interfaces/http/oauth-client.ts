import { createHash } from "node:crypto";
import { startTestServer } from "../../support/http.ts";
import { send } from "./requests.ts";

export const REDIRECT = "https://app.example/callback";
const VERIFIER = "v".repeat(50);
export const HOUR = 3_600_000;
const FORM = { "Content-Type": "application/x-www-form-urlencoded" };
export const LIST = { jsonrpc: "2.0", id: 1, method: "tools/list" };

export async function serverWithClock(settings = {}, environment = undefined) {
  const clock = { ahead: 0 };
  const server = await startTestServer({ now: () => Date.now() + clock.ahead, ...settings }, environment);
  return { server, clock, owner: await server.token("user", { access: "owner" }) };
}

/** An application that has registered, and the steps that it and the person can take. */
export async function applicant(settings, environment) {
  const { server, clock, owner } = await serverWithClock(settings, environment);
  const register = (...redirect_uris) =>
    send(server, "/oauth/register", { body: { client_name: "App", redirect_uris } });
  const { client_id } = (await register(REDIRECT)).body;
  const query = (more) =>
    String(
      new URLSearchParams({
        client_id,
        redirect_uri: REDIRECT,
        response_type: "code",
        code_challenge: createHash("sha256").update(VERIFIER).digest("base64url"),
        code_challenge_method: "S256",
        state: "a b&c",
        resource: `${server.url}/mcp`,
        ...more,
      }),
    );
  const consent = (choices, token = owner, more = {}) =>
    send(server, "/oauth/consent", {
      token,
      body: { request: query(more), allow: true, agent: "web", all: true, ...choices },
    });
  const code = async (choices) => new URL((await consent(choices)).body.redirect).searchParams.get("code");
  const form = (path, fields, headers) =>
    send(server, path, {
      body: String(new URLSearchParams({ client_id, ...fields })),
      headers: { ...FORM, ...headers },
    });
  const trade = (code, more, headers) =>
    form(
      "/oauth/token",
      { grant_type: "authorization_code", code, code_verifier: VERIFIER, redirect_uri: REDIRECT, ...more },
      headers,
    );
  const refresh = (refresh_token) => form("/oauth/token", { grant_type: "refresh_token", refresh_token });
  const status = async (token, headers) => (await send(server, "/mcp", { token, body: LIST, headers })).status;
  return { server, clock, owner, register, query, consent, code, form, trade, refresh, status };
}
