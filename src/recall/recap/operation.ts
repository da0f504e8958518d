import * as z from "zod";
import { oneLine } from "../../base/text/inert.ts";
import { filterFields, filterOf, workFields } from "../../memory/memories/fields.ts";
import { unknownProject } from "../../memory/memories/unknown-project.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { RecapOutput } from "./output.ts";
import { renderRecap } from "./text.ts";

const LATEST = 10;
const OF_A_CHOICE = 200;

const { project, since, until, agent, chat } = filterFields;

export const recap = defineOperation({
  summary: "Say what each conversation was about, what came of it and what it left open",
  access: "read",
  input: z.strictObject({
    project: project.describe("Default: the current one, if it has conversations"),
    all: z.boolean().optional().describe("Every project"),
    since,
    until,
    ...workFields,
    agent,
    chat,
    reword: z.boolean().optional().describe("Have the configured model reword them"),
    limit: z.int().min(1).max(1_000).optional().describe("Most conversations: 10, or 200 of a period, file or branch"),
    offset: z.int().min(0).max(100_000).default(0).describe("Conversations to pass over"),
  }),
  output: z.object({
    conversations: z.array(RecapOutput).describe("Newest first"),
    next_offset: z.int().nullable().describe("Where the next page starts; null at the end"),
    degraded: z.string().optional().describe("What a missing or failing model left undone"),
    cause: z.string().optional().describe("Why there is none, if the project is unknown"),
  }),
  commands: [{ path: "recap", example: "--since yesterday" }],
  async run(input, context) {
    const { limit = (input.since ?? input.file ?? input.branch) ? OF_A_CHOICE : LATEST, offset } = input;
    const asked = await filterOf(context, input);
    const { listRecaps, nearby } = await import("./recaps.ts");
    const found = await listRecaps(context, input.all ? asked : await nearby(context, asked), limit + 1, offset);
    const conversations = found.slice(0, limit);
    const degraded = input.reword && (await (await import("./reword.ts")).reword(context, conversations));
    const cause = found.length === 0 && (await unknownProject(context, asked.project));
    const next_offset = found.length > limit ? offset + limit : null;
    return { conversations, next_offset, ...(degraded && { degraded }), ...(cause && { cause }) };
  },
  render: ({ conversations, next_offset, degraded, cause }, view) =>
    [
      degraded,
      ...conversations.map((one) => renderRecap(one, view)),
      conversations.length === 0 && "No conversation matches.",
      cause && oneLine(cause),
      next_offset && `More at offset ${next_offset}.`,
    ]
      .filter(Boolean)
      .join(view.isShell ? "\n\n" : "\n"),
});
