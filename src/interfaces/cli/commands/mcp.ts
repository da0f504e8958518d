import * as z from "zod";
import { Tags } from "../../../store/runtime/fields.ts";
import { defineCommand } from "../local-command.ts";

export const mcp = defineCommand({
  summary: "Serve MCP on stdin and stdout",
  input: z.strictObject({
    tools: Tags.default([]).describe(
      "Tool sets: default, read-only, agents, research, memocean, mem, memorymcp, mempalace",
    ),
    text_only: z
      .boolean()
      .optional()
      .describe("Send results as text alone, for a host that would show its model the JSON"),
  }),
  commands: [{ path: "mcp", example: "--tools read-only" }],
  async run({ tools, text_only }, { connection }) {
    const { serveMcp } = await import("../../mcp/stdio.ts");
    await serveMcp(connection.config, connection.caller.place.directory!, tools, text_only);
  },
  render: () => "",
});
