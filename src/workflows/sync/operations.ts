import * as z from "zod";
import { plural } from "../../base/text/plural.ts";
import { Label } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { describeFolder, FolderState, folderStates, syncProblems } from "./folder-states.ts";
import { describePreview, Preview } from "./preview.ts";

const Path = z.string().min(1).max(4_096);

const Input = z.strictObject({
  folder: Path.optional().describe("A folder that another program syncs. Without one: all that are remembered"),
  project: Label.optional().describe("Share this project alone, with a team"),
  conversations: z.boolean().optional().describe("With `project`: its conversations too"),
  plain: z.boolean().optional().describe("Do not encrypt a new folder"),
  preview: z.boolean().optional().describe("Only show what would leave"),
  yes: z.boolean().optional().describe("With `project`: accept the preview"),
  for_team: z
    .boolean()
    .optional()
    .describe("Hide or purge for the whole team the teammates' records that you did here"),
  passphrase: z.string().min(1).max(1_000).optional().describe("Needed once for each folder. Default: HAIMA_SYNC_KEY"),
});
export type SyncWish = z.output<typeof Input>;

const Output = z.object({
  sent: z.int().describe("Records written to the folder"),
  received: z.int().describe("Records added, changed or purged here"),
  conflicts: z.int().describe("New pairs of rival corrections or page edits; both of each are kept"),
  held: z.int().describe("Teammates' rules and skills that came, and wait for approval"),
  refused: z.int().describe("Records left out, since they reach outside the project or are malformed"),
  folders: z.array(FolderState).describe("Each folder that was synced"),
  preview: Preview.optional().describe("What would leave, when nothing was sent"),
});
export type Synced = z.output<typeof Output>;

export const sync = defineOperation({
  summary: "Keep the same memory on several machines, or one project's with a team, through a synced folder",
  access: "owner",
  input: Input,
  output: Output,
  run: async (input, context) => (await import("./sync.ts")).syncNow(context, input),
  render({ sent, received, conflicts, held, refused, folders, preview }) {
    if (preview) return describePreview(preview);
    return [
      `Sent ${plural(sent, "record")}, and received ${received}.`,
      ...(conflicts > 0
        ? [`${plural(conflicts, "conflict")}: both versions are kept, and \`haima conflicts\` shows them.`]
        : []),
      ...(held > 0 ? [`${held} for your approval: see \`haima library\` and \`haima browse proposals\`.`] : []),
      ...(refused > 0 ? [`Left out ${plural(refused, "record")} that this folder may not bring.`] : []),
      ...folders.map(describeFolder),
      ...syncProblems(folders),
    ].join("\n");
  },
});

export const replicas = defineOperation({
  summary: "List the sync folders, their replicas, and when each was last heard from",
  access: "owner",
  input: z.strictObject({}),
  output: z.object({ folders: z.array(FolderState).describe("Each folder that this store syncs with") }),
  commands: [{ path: "replicas" }],
  run: async (_input, context) => ({ folders: await folderStates(context) }),
  render: ({ folders }) =>
    [...folders.map(describeFolder), ...syncProblems(folders)].join("\n") ||
    "Nothing is synced. `haima sync FOLDER` starts.",
});

export const stopSync = defineOperation({
  summary: "Stop syncing through a folder; its files and what came from it stay",
  access: "owner",
  input: z.strictObject({ folder: Path.describe("The folder") }),
  output: z.object({ folder: z.string().describe("The folder that is no longer synced") }),
  commands: [{ path: "unsync", args: ["folder"], example: "~/Dropbox/haima" }],
  run: async ({ folder }, context) => (await import("./sync.ts")).leave(context, folder),
  render: ({ folder }) => `${folder} is no longer synced.`,
});
