import { statSync } from "node:fs";
import { basename } from "node:path";
import * as z from "zod";
import { plural } from "../../base/text/plural.ts";
import { listBackups } from "../../store/db/backup-file.ts";
import { Label } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";

const contents = {
  path: z.string().describe("The backup's file"),
  memories: z.int().describe("The active ones"),
  files: z.int().describe("The vault's files and the identity"),
  warnings: z.array(z.string()).describe("What you should know of it"),
};

function counted({ memories, files }: { memories: number; files: number }): string {
  return `${plural(memories, "memory", "memories")} and ${plural(files, "file")}`;
}

export const backup = defineOperation({
  summary: "Write the whole store and its vault to one file, while others go on writing",
  access: "owner",
  input: z.strictObject({
    path: Label.optional().describe("Default: in the backups folder. On a server, only a name in that folder"),
  }),
  output: z.object({ ...contents, bytes: z.int().describe("Its size") }),
  commands: [{ path: "backup", args: ["path"], example: "~/haima.backup" }],
  run: async ({ path }, context) => (await import("./backup.ts")).backUp(context, path),
  render: (report) => [`Backed up ${counted(report)} to ${report.path}`, ...report.warnings].join("\n"),
});

export const backups = defineOperation({
  summary: "List the backups folder, oldest first",
  access: "owner",
  input: z.strictObject({}),
  output: z.object({
    backups: z
      .array(
        z.object({
          name: z.string().describe("The file's name"),
          path: z.string().describe("Its whole path"),
          bytes: z.int().describe("Its size"),
        }),
      )
      .describe("Those in the backups folder"),
  }),
  commands: [{ path: "backups" }],
  run: (_input, { config }) => listed(config.home),
  // It needs no store, and is wanted most when the store does not open.
  onClient: (_input, { isRemote, config }) => (isRemote ? undefined : listed(config.home)),
  render: (output) =>
    output.backups.map(({ path, bytes }) => `${path}  ${(bytes / 2 ** 20).toFixed(1)} MB`).join("\n") || "No backups.",
});

async function listed(home: string): Promise<{ backups: { name: string; path: string; bytes: number }[] }> {
  const paths = listBackups(home).filter((path) => path.endsWith(".db"));
  return { backups: paths.map((path) => ({ name: basename(path), path, bytes: statSync(path).size })) };
}

const Restored = z.object({ ...contents, previous: z.string().describe("A copy of what was replaced") });

export const restore = defineOperation({
  summary: "Replace the store with a backup made on either engine",
  access: "owner",
  input: z.strictObject({
    path: Label.describe("The file, or its name in the backups folder. With a server, a file on the server"),
    yes: z.boolean().default(false).describe("Confirm replacing a store that is in use"),
  }),
  output: Restored,
  commands: [{ path: "restore", args: ["path"], example: "~/haima.backup --yes" }],
  run: async ({ path, yes }, context) => (await import("./restore.ts")).restore(context, path, yes),
  async onClient(input, client) {
    const { setAsideIfDamaged } = await import("./restore.ts");
    const damaged = client.isRemote ? undefined : await setAsideIfDamaged(client, input.path, input.yes);
    const report = Restored.parse(await client.send("restore", input));
    return { ...report, previous: damaged ?? report.previous };
  },
  render: (report) =>
    [`Restored ${counted(report)}.`, `What was here before is in ${report.previous}`, ...report.warnings].join("\n"),
});
