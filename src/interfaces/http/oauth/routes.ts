import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import * as z from "zod";
import { HaimaError } from "../../../base/errors.ts";
import { parseInput } from "../../../base/input.ts";
import { say } from "../../../base/locale/say.ts";
import type { Runtime } from "../../../store/runtime/context.ts";
import type { Env } from "../env.ts";
import { jsonBody } from "../operations.ts";
import { isResource, originOf, resourceOf } from "./addresses.ts";
import { clientIdOf, isRegistered, Registration, registrationOf } from "./clients.ts";
import { exchange, GRANT_TYPES, issueCode, revokeBySecret } from "./flow.ts";

const MOST_BYTES = 32_768;
const CODE_DAYS = 10 / (24 * 60);
const AGAIN = "Start again from the application that you are connecting.";

const Asked = z.object({
  client_id: z.string(),
  redirect_uri: z.string().optional(),
  response_type: z.literal("code"),
  code_challenge: z.string().regex(/^[\w-]{43}$/),
  code_challenge_method: z.literal("S256"),
  state: z
    .string()
    .regex(/^[ -~]*$/)
    .optional(),
  resource: z.string().optional(),
});

const Answer = z.strictObject({
  /** The query with which the client sent the person here. */
  request: z.string(),
  /** Absent to read what is being asked, and false to refuse. */
  allow: z.boolean().optional(),
  agent: z.string().optional(),
  access: z.enum(["read", "write"]).default("read"),
  projects: z.array(z.string()).optional(),
  tools: z.array(z.string()).optional(),
});

/** A faulty request is shown to the person and never redirected, since anyone can register an address. */
function askedIn(c: Context, query: string): z.output<typeof Asked> & { redirect_uri: string; name: string } {
  const asked = parseInput(Asked, Object.fromEntries(new URLSearchParams(query)), "INVALID_INPUT", AGAIN);
  const client = registrationOf(asked.client_id);
  if (!client) throw new HaimaError("INVALID_INPUT", "This application has not registered here.", AGAIN);
  const { redirect_uri = client.redirect_uris[0]!, resource } = asked;
  if (!isRegistered(redirect_uri, client.redirect_uris))
    throw new HaimaError("INVALID_INPUT", "The redirect_uri is not one that this application registered.", AGAIN);
  if (resource && !isResource(resource, resourceOf(c.req))) {
    const next = say("Behind a proxy, have it pass on Host and X-Forwarded-Proto.");
    throw new HaimaError(
      "INVALID_INPUT",
      say`The resource asked for is not this server's, ${resourceOf(c.req)}.`,
      next,
    );
  }
  return { ...asked, redirect_uri, name: client.client_name };
}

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
    askedIn(c, request);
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

/** The panel's consent page reads a request through this, and then answers it. */
export async function serveConsent(runtime: Runtime, c: Context<Env>): Promise<Response> {
  const { caller, call } = c.var.session;
  if (caller.access !== "owner" || caller.projects)
    throw new HaimaError("FORBIDDEN", "Only an owner can connect an application.", "Sign in with an owner's token.");
  const { request, allow, agent = "", ...choices } = parseInput(Answer, await jsonBody(c.req), "INVALID_INPUT", AGAIN);
  const { name, ...asked } = askedIn(c, request);
  const redirect = new URL(asked.redirect_uri);
  const site = redirect.protocol.startsWith("http") ? redirect.host : `${redirect.protocol}//${redirect.host}`;
  if (allow === undefined) return c.json({ name, site });
  if (allow) {
    // Its first secret is told to nobody, and it lapses with the code unless the client comes for another.
    const { id } = await call("create_token", { agent, ...choices, label: `OAuth: ${site}`, days: CODE_DAYS });
    redirect.searchParams.set("code", await issueCode(runtime, resourceOf(c.req), asked, id));
  } else redirect.searchParams.set("error", "access_denied");
  if (asked.state) redirect.searchParams.set("state", asked.state);
  redirect.searchParams.set("iss", originOf(c.req));
  return c.json({ redirect: redirect.href });
}
