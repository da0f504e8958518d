import * as z from "zod";
import { Tags } from "../../operations/fields.ts";
import { defineCommand } from "../local-command.ts";

export const mcp = defineCommand({
  summary: "Serve MCP on stdin and stdout",
  input: z.strictObject({
    tools: Tags.default([]).describe("Tool sets: default, read-only, memocean, mem, memorymcp, mempalace"),
  }),
  commands: [{ path: "mcp" }],
  async run({ tools }, { connection }) {
    const { serveMcp } = await import("../../mcp/stdio.ts");
    await serveMcp(connection.config, connection.caller.place.directory!, tools);
  },
  render: () => "",
});
