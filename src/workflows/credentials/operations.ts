import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { introduceAgents } from "../../knowledge/agents/sql.ts";
import { projectToRead } from "../../memory/projects/names.ts";
import { register, storeOf } from "../../store/end-users/registry.ts";
import { ACCESS_LEVELS, normaliseName } from "../../store/runtime/caller.ts";
import { EndUser, Label, Name, Tags } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { isoTime } from "../../store/runtime/when.ts";
import { deleteExpiredTokens, findToken, listTokens, revokeToken, saveToken } from "./sql.ts";
import { digestOf, newSecret, OAUTH_LABEL, stateOf, TOOL_SETS, type Token } from "./token.ts";

const DAY_MS = 86_400_000;
/** How long an expired token stays listed, and is refused as expired rather than unknown. */
const KEPT_MS = 30 * DAY_MS;

const Listed = z.object({
  id: z.string().describe("To revoke it by"),
  agent: z.string().describe("The name that its holder acts under"),
  access: z.enum(ACCESS_LEVELS).describe("What it may do"),
  projects: z.array(z.string()).nullable().describe("The projects that it reaches; null for all"),
  tools: z.array(z.string()).nullable().describe("The tools that it lists; null for the default"),
  label: z.string().nullable().describe("What it is for"),
  user: z.string().nullable().describe("The end user that it is bound to"),
  common: z.boolean().describe("That user also reads the common knowledge"),
  created: z.string().describe("When it was made"),
  expires: z.string().nullable().describe("When it ends; null for never"),
  state: z.enum(["active", "revoked", "expired"]).describe("Whether it still works"),
  application: z.string().optional().describe("For a connected application: the site that it signed in from"),
  renewed: z.string().optional().describe("When that application last got a secret. Absent until it has signed in"),
});
type Listed = z.output<typeof Listed>;

function listed(token: Token, now: number): Listed {
  const { createdAt, expiresAt, revokedAt: _, audience, renewedAt, ...plain } = token;
  const expires = expiresAt === null ? null : isoTime(expiresAt);
  const connected = audience && {
    application: plain.label?.slice(OAUTH_LABEL.length),
    ...(renewedAt && { renewed: isoTime(renewedAt) }),
  };
  return { ...plain, created: isoTime(createdAt), expires, state: stateOf(token, now), ...connected };
}

function line({ id, agent, access, projects, tools, label, user, expires, state }: Listed): string {
  const parts = [
    agent,
    access,
    user && `end user ${JSON.stringify(user)}`,
    projects && `only ${projects.join(", ")}`,
    tools && `tools ${tools.join(", ")}`,
    label,
  ];
  const life = state === "active" ? expires && `until ${expires}` : state;
  return `[${id}] ${[...parts, life].filter(Boolean).join(" · ")}`;
}

export const createToken = defineOperation({
  summary: "Make a token for the server; it is shown this once",
  access: "owner",
  input: z.strictObject({
    agent: Name.describe("The author of all that it writes"),
    access: z.enum(ACCESS_LEVELS).default("write").describe("What it may do"),
    projects: z.array(Label).min(1).max(100).optional().describe("Limit it to this project; may be repeated"),
    tools: Tags.pipe(z.array(z.enum(TOOL_SETS)))
      .optional()
      .describe(`Its MCP tool sets: ${TOOL_SETS.join(", ")}`),
    label: Label.optional().describe("A reminder of where it is used"),
    user: EndUser.optional().describe("Bind it to this end user, whose memory alone it then reaches"),
    common: z.boolean().optional().describe("With `user`: it also reads what is stored outside any end user"),
    days: z.number().positive().max(36_500).optional().describe("Let it expire after this many days"),
  }),
  output: Listed.extend({ token: z.string().describe("The secret, which is shown only now") }),
  commands: [
    { path: "token create", args: ["agent"], rename: { projects: "project" }, example: "reviewer --access read" },
  ],
  async run({ agent, access, projects: names, tools, label, days, user, common = false }, context) {
    if (common && user === undefined)
      throw new HaimaError("INVALID_INPUT", "common: needs `user`.", "Name the end user, or leave it out.");
    const now = context.now();
    const projects = names && (await Promise.all(names.map((name) => projectToRead(context, name))));
    const token: Token = {
      id: context.newId("k"),
      agent,
      access,
      projects: projects ? ([...new Set(projects)].sort() as string[]) : null,
      tools: tools?.length ? tools : null,
      label: label ?? null,
      user: user ?? null,
      common,
      createdAt: now,
      expiresAt: days === undefined ? null : now + Math.ceil(days * DAY_MS),
      revokedAt: null,
    };
    const secret = newSecret();
    await context.db.write(async (tx) => {
      await deleteExpiredTokens(tx, now - KEPT_MS);
      const store = user === undefined ? null : (await storeOf(tx, user)).name;
      await saveToken(tx, token, digestOf(secret), store);
      await (store ? register(tx, store) : introduceAgents(tx, [agent], now));
    });
    return { token: secret, ...listed(token, now) };
  },
  render: (made) => `${made.token}\n${line(made)}\nIt is not shown again. Give it to the client as HAIMA_TOKEN.`,
});

export const tokens = defineOperation({
  summary: "List the server's tokens",
  access: "owner",
  input: z.strictObject({}),
  output: z.object({ tokens: z.array(Listed).describe("Each token, without its secret") }),
  commands: [{ path: "token list" }],
  run: async (_input, { db, now }) => ({ tokens: (await listTokens(db)).map((token) => listed(token, now())) }),
  render: ({ tokens }) => tokens.map(line).join("\n") || "No tokens. `haima token create AGENT` makes one.",
});

export const revoke = defineOperation({
  summary: "End a token at once, on every server",
  access: "owner",
  input: z.strictObject({ id: Label.describe("A token's id, the token itself, or an agent for all of its tokens") }),
  output: z.object({ tokens: z.array(Listed).describe("Those that were revoked") }),
  commands: [{ path: "token revoke", args: ["id"], example: "reviewer" }],
  async run({ id }, { db, now }) {
    const bySecret = await findToken(db, digestOf(id));
    const chosen = (await listTokens(db)).filter(
      (token) => token.id === (bySecret?.id ?? id) || token.agent === normaliseName(id),
    );
    if (chosen.length === 0) throw new HaimaError("NOT_FOUND", "There is no such token.", "See `haima token list`.");
    for (const token of chosen) await revokeToken(db, token.id, now());
    return { tokens: chosen.map((token) => listed({ ...token, revokedAt: now() }, now())) };
  },
  render: ({ tokens }) => tokens.map(line).join("\n"),
});
