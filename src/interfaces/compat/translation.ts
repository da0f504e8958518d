import { ProtocolError } from "@modelcontextprotocol/server";
import * as z from "zod";
import { asHaimaError, type ErrorCode, HaimaError } from "../../base/errors.ts";
import { inert } from "../../base/text/inert.ts";
import { renderNotices } from "../../recall/drift/render.ts";
import { normaliseName } from "../../store/runtime/caller.ts";
import { inputFor } from "../../store/runtime/operation.ts";
import { advertisedSchema, type Session, type Tool } from "../client/tool.ts";

/** One tool of another system. A string result is sent as it is, and anything else as JSON. */
export interface Translation<Shape extends z.ZodRawShape = z.ZodRawShape, Result = unknown> {
  description: string;
  input: Shape;
  effect?: "adds" | "removes";
  run(input: z.output<z.ZodObject<Shape>>, session: Session): Promise<Result>;
  /** This tool's own form of failure, where it differs from its system's. */
  failure?(error: HaimaError): unknown;
}

/** How a system reports failure. Without either part, it is an MCP tool error. */
export interface Dialect {
  prefix: string;
  /** The JSON-RPC code for missing, surplus or mistyped arguments. */
  badArguments?: number;
  failure?(error: HaimaError, tool: Translation): unknown;
}

export function translate<Shape extends z.ZodRawShape, Result>(
  translation: Translation<Shape, Result>,
): Translation<Shape, Result> {
  return translation;
}

export function explain({ message, next }: HaimaError): string {
  return `${message} ${next}`;
}

/** For `catch`: turns one kind of failure into undefined. */
export function unless(code: ErrorCode): (error: HaimaError) => undefined {
  return (error) => {
    if (error.code !== code) throw error;
  };
}

export function argumentsFor<Shape extends z.ZodRawShape>(input: Shape, given: unknown): z.output<z.ZodObject<Shape>> {
  return inputFor({ input: z.strictObject(input) }, given) as z.output<z.ZodObject<Shape>>;
}

async function answer(dialect: Dialect, tool: Translation, args: unknown, session: Session): Promise<unknown> {
  let input: Record<string, unknown> | undefined;
  try {
    input = argumentsFor(tool.input, args);
    return await tool.run(input, session);
  } catch (thrown) {
    const error = asHaimaError(thrown);
    if (!input && dialect.badArguments) throw new ProtocolError(dialect.badArguments, explain(error));
    if (!dialect.failure) throw error;
    return tool.failure ? tool.failure(error) : dialect.failure(error, tool);
  }
}

/** Gathers the warnings of drift that operations give, since each is given only once. */
function listening(session: Session, warnings: string[]): Session {
  const call: Session["call"] = async (name, input, options) => {
    const output = await session.call(name, input, options);
    warnings.push(...renderNotices(output));
    return output;
  };
  return { ...session, call, as: session.as && ((agent) => listening(session.as!(agent), warnings)) };
}

export function toolSet(dialect: Dialect, translations: Record<string, Translation>): Tool[] {
  return Object.entries(translations).map(([name, tool]) => ({
    name: dialect.prefix + name,
    description: tool.description,
    inputSchema: advertisedSchema(z.object(tool.input)),
    effect: tool.effect ?? "reads",
    async run(args, session) {
      const warnings: string[] = [];
      const result = await answer(dialect, tool, args, listening(session, warnings));
      const blocks = [typeof result === "string" ? inert(result) : JSON.stringify(result)];
      // In a block of their own, so that the first keeps its system's shape.
      if (warnings.length > 0) blocks.push(inert(warnings.join("\n")));
      return { content: blocks.map((text) => ({ type: "text", text })) };
    },
  }));
}

/** These systems name the agent in each call. Locally that is a label; with a token it must be the token's. */
export function actingAs(session: Session, agent: string): Session {
  if (normaliseName(agent) === session.caller.agent) return session;
  if (session.as) return session.as(agent);
  const cause = `This token belongs to ${session.caller.agent}, not ${agent}.`;
  throw new HaimaError("FORBIDDEN", cause, "Use that name, or the other agent's token.");
}

/** For a name that only says who wrote something: with a token, the token's own is recorded instead. */
export function creditedTo(session: Session, agent: string | undefined): Session {
  return agent && session.as ? actingAs(session, agent) : session;
}
