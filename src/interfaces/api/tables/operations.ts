// All that a client or an adapter needs of the operations' definitions, so that it loads none of them.
import { allOperations } from "../../app/operations.ts";
import { ownTools } from "../../mcp/own-tools.ts";

/** Each operation's name as a method. */
export const METHODS: Record<string, string> = Object.fromEntries(
  allOperations().map(([name]) => [name, name.replace(/_(.)/g, (_match, letter: string) => letter.toUpperCase())]),
);

export const TOOLS: Record<string, { description: string; inputSchema: Record<string, unknown> }> = Object.fromEntries(
  ownTools().map(({ name, description, inputSchema }) => [name, { description, inputSchema }]),
);
