import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import * as z from "zod";
import type { Runtime } from "../../../store/runtime/context.ts";
import type { Env } from "../env.ts";
import { jsonBody } from "../operations.ts";
import { isResource, originOf, resourceOf } from "./addresses.ts";
import { clientIdOf, Registration } from "./clients.ts";
import { checkRequest } from "./consent.ts";
import { exchange, GRANT_TYPES, revokeBySecret } from "./flow.ts";

const MOST_BYTES = 32_768;

async function formOf(c: Context): Promise<Record<string, string | undefined>> {
  return Object.fromEntries(new URLSearchParams(await c.req.text()));
}

/** Discovery, registration, and the trade of codes and refresh tokens. None of it needs a token. */
export function oauthRoutes(runtime: Runtime): Hono<Env> {
  const app = new Hono<Env>({ strict: false });
  const small = bodyLimit({ maxSize: MOST_BYTES, onError: (c) => c.json({ error: "invalid_request" }, 413) });
  app.on("GET", ["/.well-known/oauth-protected-resource", "/.well-known/oauth-protected-resource/mcp"], (c) =>
    c.json({
      resource: resourceOf(c.req),
      resource_name: "haima",
      authorization_servers: [originOf(c.req)],
      bearer_methods_supported: ["header"],
    }),
  );
  app.get("/.well-known/oauth-authorization-server", (c) => {
    const issuer = originOf(c.req);
    return c.json({
      issuer,
      authorization_endpoint: `${issuer}/oauth/authorize`,
      token_endpoint: `${issuer}/oauth/token`,
      registration_endpoint: `${issuer}/oauth/register`,
      revocation_endpoint: `${issuer}/oauth/revoke`,
      response_types_supported: ["code"],
      grant_types_supported: GRANT_TYPES,
      code_challenge_methods_supported: ["S256"],
      token_endpoint_auth_methods_supported: ["none"],
      revocation_endpoint_auth_methods_supported: ["none"],
      client_id_metadata_document_supported: runtime.config.server.client_hosts.length > 0,
      authorization_response_iss_parameter_supported: true,
    });
  });
  // A 401 here would send a client that probes for other documents back to the start.
  app.get("/.well-known/*", (c) => c.json({ error: "not_found" }, 404));
  app.post("/oauth/register", small, async (c) => {
    const { data, error } = Registration.safeParse(await jsonBody(c.req).catch(() => undefined));
    if (error) {
      const code = error.issues[0]?.path[0] === "redirect_uris" ? "invalid_redirect_uri" : "invalid_client_metadata";
      return c.json({ error: code, error_description: z.prettifyError(error) }, 400);
    }
    const terms = { grant_types: GRANT_TYPES, response_types: ["code"], token_endpoint_auth_method: "none" };
    return c.json({ client_id: clientIdOf(data), ...data, ...terms }, 201);
  });
  app.get("/oauth/authorize", (c) => {
    const request = new URL(c.req.url).search.slice(1);
    checkRequest(runtime, c, request);
    return c.redirect(`/#/consent?${new URLSearchParams({ request })}`);
  });
  app.post("/oauth/token", small, async (c) => {
    const [fields, audience] = [await formOf(c), resourceOf(c.req)];
    if (fields.resource && !isResource(fields.resource, audience)) return c.json({ error: "invalid_target" }, 400);
    const { body, status } = await exchange(runtime, audience, fields, c.req.header("authorization"));
    return c.json(body, status as ContentfulStatusCode);
  });
  app.post("/oauth/revoke", small, async (c) => {
    const { token } = await formOf(c);
    if (!token) return c.json({ error: "invalid_request" }, 400);
    await revokeBySecret(runtime, token);
    return c.json({});
  });
  return app;
}
