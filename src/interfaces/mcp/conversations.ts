import { derivedId, randomId } from "../../base/ids.ts";
import type { Session, Tool } from "../client/tool.ts";

/**
 * MCP 2026-07-28 has no sessions, so over HTTP nothing tells one token's conversations apart. The first result of each
 * issues a handle, which comes back as an argument. It is a name and no secret: it counts only under its own token.
 */
export function withHandle(tool: Tool): Tool {
  const properties = { ...(tool.inputSchema.properties as object), handle: { type: "string" } };
  return {
    ...tool,
    inputSchema: { ...tool.inputSchema, properties },
    async run({ handle: given, ...args }, session) {
      const handle = typeof given === "string" && given ? given : randomId("h");
      const connection = derivedId("s", session.caller.connection, handle);
      const call: Session["call"] = (name, input, options) => session.call(name, input, { ...options, connection });
      const result = await tool.run(args, { ...session, call });
      if (handle === given) return result;
      const text = `Pass handle: "${handle}" in this conversation's later calls, to be told when something you read changes.`;
      return { ...result, content: [...result.content, { type: "text", text }], _meta: { "haima/handle": handle } };
    },
  };
}
