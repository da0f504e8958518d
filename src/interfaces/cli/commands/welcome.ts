import { existsSync } from "node:fs";
import * as z from "zod";
import { counted, say } from "../../../base/locale/say.ts";
import type { OutputOf } from "../../app/operations.ts";
import { defineCommand } from "../local-command.ts";

function nextStep(status: OutputOf<"status"> | null): string {
  if (status?.health === "degraded") return say("Next: something is wrong, and `haima doctor` names the fix.");
  if (!status?.memories)
    return say("Next: `haima setup` connects your agents, and `haima mine FOLDER` reads your notes.");
  if (status.capture.length === 0) return say("Next: `haima setup` connects your agents, so that they remember.");
  return say("Next: `haima recap` says where you left off, and `haima search WORDS` finds the rest.");
}

/** What `haima` alone does. */
export const welcome = defineCommand({
  summary: "Say what is stored, and what to do next",
  input: z.strictObject({}),
  async run(_input, { connection: { config, call } }) {
    // Looking is no reason to make a store.
    return { status: config.url || config.database_url || existsSync(config.home) ? await call("status", {}) : null };
  },
  render: ({ status }) =>
    [
      status?.memories
        ? say`haima holds ${counted(status.memories, "memory", "memories")} in ${counted(status.projects, "project")}.`
        : say("haima holds nothing yet."),
      nextStep(status),
      say("`haima --help` lists the commands."),
    ].join("\n"),
});
