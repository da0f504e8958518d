import { createHash, randomBytes } from "node:crypto";
import type { Access } from "../../store/runtime/caller.ts";

export const TOOL_SETS = [
  "default",
  "read-only",
  "memocean",
  "mem",
  "memorymcp",
  "mempalace",
  "agents",
  "research",
] as const;

/** How the label of a token that OAuth issued begins. The application's site follows. */
export const OAUTH_LABEL = "OAuth: ";

export interface Token {
  id: string;
  agent: string;
  access: Access;
  projects: string[] | null;
  /** The MCP tool sets that it is offered. */
  tools: string[] | null;
  label: string | null;
  /** The one end user whose store it reaches, and whether it reads the common knowledge too. */
  user: string | null;
  common: boolean;
  createdAt: number;
  expiresAt: number | null;
  revokedAt: number | null;
  /** For one that OAuth issued: the only address at which it works, and when it last got a secret. */
  audience?: string | null;
  renewedAt?: number | null;
}

/** The prefix lets scanners, ours included, recognise one that has leaked. */
export function newSecret(): string {
  return `haima_${randomBytes(24).toString("hex")}`;
}

/** A plain hash is enough, since the secret is 192 random bits and not a password. */
export function digestOf(secret: string): string {
  return createHash("sha256").update(secret).digest("hex");
}

export function stateOf(
  { revokedAt, expiresAt }: Pick<Token, "revokedAt" | "expiresAt">,
  now: number,
): "active" | "revoked" | "expired" {
  if (revokedAt !== null) return "revoked";
  return expiresAt !== null && expiresAt <= now ? "expired" : "active";
}
