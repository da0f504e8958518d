import * as z from "zod";
import { defineCommand } from "../local-command.ts";

export const serveCommand = defineCommand({
  summary: "Serve MCP, the HTTP API and the panel, and do the background work",
  input: z.strictObject({
    port: z.int().min(0).max(65_535).optional().describe("Default 8085; 0 takes any that is free"),
    host: z.string().optional().describe("Default 127.0.0.1; 0.0.0.0 lets other machines in"),
  }),
  commands: [{ path: "serve", example: "--port 8085" }],
  async run(input, { connection }) {
    const { serve } = await import("../../http/serve.ts");
    await (await serve(connection.config.environment, input)).stopped;
  },
  render: () => "",
});
