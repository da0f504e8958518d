import { createHmac } from "node:crypto";
import type { Context } from "hono";
import * as z from "zod";
import { HaimaError } from "../../../base/errors.ts";
import { parseInput } from "../../../base/input.ts";
import { say } from "../../../base/locale/say.ts";
import { isKnownAgent } from "../../../knowledge/agents/sql.ts";
import { isHost } from "../../../outside/hosts/names.ts";
import { normaliseName, PERSON } from "../../../store/runtime/caller.ts";
import type { Runtime } from "../../../store/runtime/context.ts";
import { findGrantByCode } from "../../../workflows/credentials/grants.ts";
import { digestOf, OAUTH_LABEL, stateOf } from "../../../workflows/credentials/token.ts";
import type { Env } from "../env.ts";
import { jsonBody } from "../operations.ts";
import { isResource, originOf, resourceOf } from "./addresses.ts";
import { documentAddress, fetchRegistration, namesDocument } from "./client-documents.ts";
import { isRegistered, type Registration, registrationOf } from "./clients.ts";
import { issueCode } from "./flow.ts";

const CODE_DAYS = 10 / (24 * 60);
const MOST_PROJECTS = 10_000;
const AGAIN = "Start again from the application that you are connecting.";
/** haima's own work is written under these names. */
const OWN_AGENTS = [PERSON, "sleep", "sync", "vault", "restore"];

const Asked = z.object({
  client_id: z.string().max(4_000),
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
type Asked = z.output<typeof Asked>;

const Answer = z.strictObject({
  /** The query with which the client sent the person here. */
  request: z.string(),
  /** Absent to read what is being asked, and false to refuse. */
  allow: z.boolean().optional(),
  agent: z.string().optional(),
  access: z.enum(["read", "write"]).default("read"),
  projects: z.array(z.string()).optional(),
  /** In place of `projects`: global memories, and every project that is not isolated. */
  all: z.boolean().optional(),
  tools: z.array(z.string()).optional(),
});

function askedIn(c: Context, query: string): Asked {
  const asked = parseInput(Asked, Object.fromEntries(new URLSearchParams(query)), "INVALID_INPUT", AGAIN);
  if (!asked.resource || isResource(asked.resource, resourceOf(c.req))) return asked;
  const next = say("Behind a proxy, have it pass on Host and X-Forwarded-Proto.");
  throw new HaimaError("INVALID_INPUT", say`The resource asked for is not this server's, ${resourceOf(c.req)}.`, next);
}

function redirectOf(asked: Asked, client: Registration | undefined): string {
  if (!client) throw new HaimaError("INVALID_INPUT", "This application has not registered here.", AGAIN);
  // A document may change between the person's reading and their answer, so its first address is no default.
  const { redirect_uri = namesDocument(asked.client_id) ? "" : client.redirect_uris[0]! } = asked;
  if (isRegistered(redirect_uri, client.redirect_uris)) return redirect_uri;
  throw new HaimaError("INVALID_INPUT", "The redirect_uri is not one that this application registered.", AGAIN);
}

/** A faulty request is shown to the person and never redirected, since anyone can register an address. */
export function checkRequest({ config }: Runtime, c: Context, query: string): void {
  const asked = askedIn(c, query);
  if (namesDocument(asked.client_id)) documentAddress(config, asked.client_id);
  else redirectOf(asked, registrationOf(asked.client_id));
}

/** A name that no agent has, since an agent reads the private memories of whoever shares its name. */
async function freeName({ db, config }: Runtime, wished: string): Promise<string> {
  const stem =
    normaliseName(wished)
      .replace(/[^\p{L}\p{N}]+/gu, "-")
      .replace(/^-|-$/g, "")
      .slice(0, 50)
      .toWellFormed() || "app";
  for (let count = 1; ; count++) {
    const name = count === 1 ? stem : `${stem}-${count}`;
    const isReserved = OWN_AGENTS.includes(name) || isHost(name) || name === normaliseName(config.agent ?? "");
    if (!isReserved && !(await isKnownAgent(db, name))) return name;
  }
}

/** The same answer by the same owner gives the same code until that is used, so a second press makes no second token. */
async function codeFor({ db, now }: Runtime, c: Context, answer: object): Promise<{ code: string; isIssued: boolean }> {
  const key = c.req.header("authorization") ?? c.req.header("x-api-key")!;
  for (let attempt = 0; ; attempt++) {
    const code = createHmac("sha256", key)
      .update(JSON.stringify([answer, attempt]))
      .digest("hex");
    const grant = await findGrantByCode(db, digestOf(code));
    if (!grant || (grant.renewedAt === null && stateOf(grant, now()) === "active"))
      return { code, isIssued: Boolean(grant) };
  }
}

/** The panel's consent page reads a request through this, and then answers it. */
export async function serveConsent(runtime: Runtime, c: Context<Env>): Promise<Response> {
  const { caller, call } = c.var.session;
  if (caller.access !== "owner" || caller.projects)
    throw new HaimaError("FORBIDDEN", "Only an owner can connect an application.", "Sign in with an owner's token.");
  const answer = parseInput(Answer, await jsonBody(c.req), "INVALID_INPUT", AGAIN);
  const { request, allow, all = false, projects = [], access, tools } = answer;
  const asked = askedIn(c, request);
  const { client_id } = asked;
  const client = namesDocument(client_id)
    ? await fetchRegistration(runtime.config, client_id)
    : registrationOf(client_id);
  const redirect_uri = redirectOf(asked, client);
  const redirect = new URL(redirect_uri);
  const site = redirect.protocol.startsWith("http") ? redirect.host : `${redirect.protocol}//${redirect.host}`;
  const { client_name: name } = client!;
  if (allow === undefined) {
    const { names } = await call("names", { of: "project", limit: MOST_PROJECTS });
    const shown = names.map(({ name, isolated = false }) => ({ name, isolated }));
    return c.json({ name, site, agent: await freeName(runtime, name), projects: shown });
  }
  if (allow && all === projects.length > 0)
    throw new HaimaError("INVALID_INPUT", "Choose either all projects or some of them.", "Nothing was granted.");
  if (allow) {
    const agent = answer.agent ?? (await freeName(runtime, name));
    const { code, isIssued } = await codeFor(runtime, c, answer);
    if (!isIssued) {
      // Its first secret is told to nobody, and it lapses with the code unless the client comes for another.
      const terms = {
        agent,
        access,
        projects: all ? undefined : projects,
        tools,
        label: OAUTH_LABEL + site,
        days: CODE_DAYS,
      };
      const { id } = await call("create_token", terms, { requestId: digestOf(code) });
      await issueCode(runtime, resourceOf(c.req), { ...asked, redirect_uri }, { id, code, client: client! });
    }
    redirect.searchParams.set("code", code);
  } else redirect.searchParams.set("error", "access_denied");
  if (asked.state) redirect.searchParams.set("state", asked.state);
  redirect.searchParams.set("iss", originOf(c.req));
  return c.json({ redirect: redirect.href });
}
