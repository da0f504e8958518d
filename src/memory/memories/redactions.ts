import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { plural } from "../../base/text/plural.ts";
import type { Caller } from "../../store/runtime/caller.ts";

/** Redactions past this many are only counted. */
export const MOST_REDACTIONS_LISTED = 100;

export const KeepSecrets = z.boolean().optional().describe("Store it unredacted. Only a person may");

export const Redaction = z.object({
  kind: z.string().describe("password, key, token, private key or private passage"),
  line: z.int().describe("In the memory's text, from 1"),
});

export const PlacedRedaction = Redaction.extend({
  id: z.string().describe("The memory that held it"),
  path: z.string().describe("The file that held it"),
});

/** An agent is talked into things by what it reads, so it is never the one to say that a secret is none. */
export function mayKeepSecrets({ access, agent }: Caller, wish: boolean | undefined): boolean {
  if (!wish || (access === "owner" && agent === "user")) return wish ?? false;
  throw new HaimaError(
    "FORBIDDEN",
    "Only a person may overrule redaction.",
    "A person can add `--keep-secrets` at the command line, as the agent `user`.",
  );
}

/** Such as "2 secrets: a password on line 3, a key on line 9". */
export function describeRedactions(count: number, redactions: z.output<typeof Redaction>[] = []): string {
  const places = redactions.slice(0, 5).map(({ kind, line }) => `a ${kind} on line ${line}`);
  return `${plural(count, "secret")}${places.length > 0 ? `: ${places.join(", ")}` : ""}${count > places.length && places.length > 0 ? ", …" : ""}`;
}
