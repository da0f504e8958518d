import type { CallToolResult } from "@modelcontextprotocol/server";
import * as z from "zod";
import type { Caller } from "../../store/runtime/caller.ts";
import type { Config } from "../../store/settings/settings.ts";
import type { Call } from "./connection.ts";

/** Whom a tool works for. Over HTTP the caller comes from the token. */
export interface Session {
  config: Config;
  caller: Caller;
  call: Call;
  /** The address at which the client reached the server. */
  origin?: string;
  /** The same session under another agent's name. Absent where the name comes from a token. */
  as?(agent: string): Session;
}

export interface Tool {
  name: string;
  description: string;
  inputSchema: { type: "object"; [key: string]: unknown };
  /** `adds` keeps all that was there, if only as history. `removes` takes something out of the other agents' view. */
  effect: "reads" | "adds" | "removes";
  /** It is one of haima's operations, and no translation for another system. */
  isOwn?: boolean;
  /** A thrown `HaimaError` becomes a result with `isError`. */
  run(args: Record<string, unknown>, session: Session): Promise<CallToolResult>;
}

/** JSON Schema without the bounds that tell a model nothing. */
export function advertisedSchema(input: z.ZodObject): Tool["inputSchema"] {
  const noise = new Set([
    "$schema",
    "additionalProperties",
    "propertyNames",
    "minLength",
    "maxLength",
    "maxItems",
    "pattern",
    "minimum",
  ]);
  const schema = z.toJSONSchema(input, { io: "input" });
  return JSON.parse(
    JSON.stringify(schema, (key, value) => (noise.has(key) || value === Number.MAX_SAFE_INTEGER ? undefined : value)),
  );
}

/** Hosts decide from these whether to ask the user. What is left out counts as destructive and as reaching outside. */
export function annotationsOf({ effect }: Tool): Record<string, boolean> {
  if (effect === "reads") return { readOnlyHint: true, openWorldHint: false };
  return { ...(effect === "adds" && { destructiveHint: false }), openWorldHint: false };
}
