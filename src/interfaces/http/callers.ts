import { unescape as percentDecode } from "node:querystring";
import type { HonoRequest } from "hono";
import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { derivedId } from "../../base/ids.ts";
import { parseInput } from "../../base/input.ts";
import { say } from "../../base/locale/say.ts";
import { ACCESS_LEVELS, allows, type Caller } from "../../store/runtime/caller.ts";
import type { Runtime } from "../../store/runtime/context.ts";
import { EndUser, Label } from "../../store/runtime/fields.ts";
import { expandPath } from "../../store/settings/home.ts";
import { SECRET_MS } from "../../workflows/credentials/grants.ts";
import { findToken } from "../../workflows/credentials/sql.ts";
import { digestOf, stateOf, type Token } from "../../workflows/credentials/token.ts";
import { confined } from "../app/end-users.ts";
import { HEADERS } from "../client/wire.ts";
import { originOf } from "./oauth/addresses.ts";

const Claims = z.object({
  access: z.enum(ACCESS_LEVELS).default("owner"),
  place: z
    .object({
      directory: z
        .string()
        .regex(/^[^\0]*$/)
        .optional(),
      project: Label.optional(),
      commonProject: Label.optional(),
      branch: Label.optional(),
      platform: Label.optional(),
    })
    .default({}),
  project: Label.optional(),
  user: EndUser.optional(),
});

/** A secret from OAuth works for an hour, and only for MCP at the address where it was issued. */
function stateFor(token: Token, request: HonoRequest, now: number): string {
  const state = stateOf(token, now);
  if (state !== "active" || !token.audience) return state;
  if (token.audience !== originOf(request) + request.path) return "for another address";
  return now < (token.renewedAt ?? 0) + SECRET_MS ? state : "expired";
}

/** Read from the store on every request, so that a revocation holds at once on every server. */
export async function tokenOf({ db, now }: Runtime, request: HonoRequest): Promise<Token> {
  const secret = /^Bearer +(\S+)/i.exec(request.header("authorization") ?? "")?.[1] ?? request.header("x-api-key");
  const token = secret ? await findToken(db, digestOf(secret)) : undefined;
  const state = token && stateFor(token, request, now());
  if (token && state === "active") return token;
  throw new HaimaError(
    "UNAUTHENTICATED",
    secret ? say`This token is ${state ?? "not known here"}.` : "The request has no token.",
    "An owner makes one with `haima token create AGENT`. Send it as `Authorization: Bearer` or `X-API-Key`.",
  );
}

/** Headers hold only ASCII, so ours are percent-encoded. */
export function encodedHeader(request: HonoRequest, name: string): string | undefined {
  return percentDecode(request.header(name) ?? "") || undefined;
}

/** Decoded strictly, so that no two spellings of different ids are taken for one. An empty id is refused later. */
function userOf(request: HonoRequest): string | undefined {
  const given = request.raw.headers.get(HEADERS.user) ?? undefined;
  try {
    return given && decodeURIComponent(given);
  } catch {
    throw new HaimaError("INVALID_INPUT", say`${HEADERS.user} is not percent-encoded.`, "Correct the Haima- headers.");
  }
}

/** The agent, access, projects and end user are the token's. The request may only say where it works, and ask for less. */
export function callerOf({ config }: Runtime, token: Token, request: HonoRequest): Caller {
  const given = {
    access: request.header(HEADERS.access),
    place: encodedHeader(request, HEADERS.place),
    project: request.query("project"),
    user: userOf(request),
  };
  const { access, place, project, user } = parseInput(
    Claims,
    given,
    "INVALID_INPUT",
    say("Correct the Haima- headers."),
  );
  const onlyProject = token.projects?.length === 1 ? token.projects[0] : undefined;
  const caller: Caller = {
    agent: token.agent,
    access: allows(token.access, access) ? access : token.access,
    connection: derivedId("s", token.id, request.header(HEADERS.connection) ?? request.header("mcp-session-id")),
    projects: token.projects ?? undefined,
    ...(token.audience && !token.projects && { isKeptFromIsolated: true }),
    user: token.user ?? undefined,
    readsCommon: token.common,
    reachesNoEndUser: Boolean(token.audience),
    // The server's folders may hold any end user's files.
    roots: (token.user ? [] : config.roots).map((root) => expandPath(root, config.environment, config.home)),
    place: { ...place, project: place.project ?? project ?? onlyProject },
  };
  return confined(caller, user, request.header(HEADERS.common) === "1");
}

/** An owner of some projects may purge in them. Every other power of an owner reaches the whole store. */
export function callerFor(operation: string, caller: Caller): Caller {
  return caller.projects && caller.access === "owner" && operation !== "forget"
    ? { ...caller, access: "write" }
    : caller;
}
