import * as z from "zod";
import { oneLine } from "../../base/text/inert.ts";
import { plural } from "../../base/text/plural.ts";
import type { Context } from "../../store/runtime/context.ts";
import { Label } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";

const Report = z.object({
  vault: z.string().describe("Its name"),
  read: z.int().describe("Files that were opened"),
  moved: z.int().describe("Pages that were renamed"),
  removed: z.int().describe("Pages whose file is gone"),
  restored: z.int().describe("Pages that came back"),
  held: z.int().describe("Missing pages that stay until their removal is confirmed"),
  problems: z
    .array(z.object({ path: z.string().describe("The file"), message: z.string().describe("Why") }))
    .describe("Files that could not be followed"),
});

function renderReport({ vault, read, moved, removed, restored, held, problems }: z.output<typeof Report>): string {
  const counts = Object.entries({ moved, removed, restored }).flatMap(([name, count]) =>
    count ? `, ${count} ${name}` : [],
  );
  return [
    `${vault}: ${plural(read, "note")} read${counts.join("")}.`,
    ...problems.map(({ path, message }) => oneLine(`${path || vault}: ${message}`)),
    ...(held ? [`${plural(held, "page")} are missing, and were kept. To remove them: haima vault sync --yes`] : []),
  ].join("\n");
}

async function manager(context: Context): Promise<typeof import("./manage.ts")> {
  const manage = await import("./manage.ts");
  manage.requireWholeStore(context);
  return manage;
}

export const vaults = defineOperation({
  summary: "List the vaults, and whatever keeps one from being followed",
  access: "owner",
  input: z.strictObject({}),
  output: z.object({
    vaults: z
      .array(
        z.object({
          name: z.string().describe("What its pages are named by"),
          path: z.string().nullable().describe("Its folder on this machine"),
          pages: z.int().describe("How many it holds"),
          writable: z.array(z.string()).describe('Folders open for writing; "" is all'),
          projects: z.record(z.string(), z.string()).describe("The project of each folder"),
          keeper: z.string().nullable().describe("The other machine that holds its lease"),
          queued: z.int().describe("Writes that wait for the holder of its lease"),
          warnings: z.array(z.string()).describe("What keeps it from being followed"),
        }),
      )
      .describe("haima's own, and those attached"),
  }),
  commands: [{ path: "vault list" }],
  run: async (_input, context) => ({ vaults: await (await manager(context)).listVaults(context) }),
  render: (output) =>
    output.vaults
      .flatMap(({ name, path, pages, writable, keeper, queued, warnings }) => {
        const access = writable.includes("")
          ? "writable"
          : writable.length > 0
            ? `writable in ${writable.join(", ")}`
            : "read-only";
        const parts = [
          keeper ? `kept at ${keeper}` : path,
          plural(pages, "page"),
          access,
          queued > 0 && `${queued} queued`,
        ];
        return [`${name}: ${parts.filter(Boolean).join(" · ")}`, ...warnings.map((warning) => `  ${oneLine(warning)}`)];
      })
      .join("\n"),
});

export const attachVault = defineOperation({
  summary: "Index an Obsidian vault and follow it; its files stay as they are",
  access: "owner",
  input: z.strictObject({
    path: Label.describe("Its folder, on the machine that holds the store"),
    name: Label.max(100).optional().describe("Default: the folder's name"),
    project: Label.optional().describe("The project of its notes; default none"),
    map: z.array(Label).optional().describe("FOLDER=PROJECT"),
    writable: z.array(Label).optional().describe("A folder that agents may write in"),
    exclude: z.array(Label).optional().describe("A folder to leave out"),
  }),
  output: Report.extend({
    already: z.boolean().describe("It was attached before, so only its options may have changed"),
  }),
  commands: [{ path: "vault attach", args: ["path"], example: "~/Obsidian/Work" }],
  run: async (input, context) => (await manager(context)).attachVault(context, input),
  render: renderReport,
});

export const detachVault = defineOperation({
  summary: "Stop following a vault, and take its pages out of search",
  access: "owner",
  input: z.strictObject({ name: Label.describe("The vault") }),
  output: z.object({ removed: z.int().describe("Pages that left the index") }),
  commands: [{ path: "vault detach", args: ["name"], example: "Work" }],
  run: async ({ name }, context) => ({ removed: await (await manager(context)).detachVault(context, name) }),
  render: ({ removed }) => `Detached. ${plural(removed, "page")} left the index; no file was touched.`,
});

export const syncVault = defineOperation({
  summary: "Take in the vaults' changes now, and report on them",
  access: "owner",
  input: z.strictObject({
    vault: Label.optional().describe("Only this vault"),
    yes: z.boolean().optional().describe("Remove missing pages however many, and drop refused edits"),
    full: z.boolean().optional().describe("Read every file again"),
    restore: z.boolean().optional().describe("Write Ocean's missing files from the index"),
  }),
  output: z.object({ vaults: z.array(Report).describe("What changed in each") }),
  commands: [{ path: "vault sync", args: ["vault"] }],
  run: async (input, context) => ({ vaults: await (await manager(context)).syncVaults(context, input) }),
  render: (output) => output.vaults.map(renderReport).join("\n"),
});
