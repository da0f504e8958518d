import * as z from "zod";
import { plural } from "../../base/text/plural.ts";
import { stampOf } from "../../store/db/backup-file.ts";
import { noteCopy } from "../../store/records/copies.ts";
import { EndUser, Label, Name } from "../../store/runtime/fields.ts";
import { type Client, defineOperation } from "../../store/runtime/operation.ts";
import type { Pager } from "./export.ts";
import { ExportPage } from "./format.ts";

const scopeFields = {
  user: EndUser.optional().describe("This end user's memory, in place of the store's own"),
  project: Label.optional().describe("Only this project"),
  agent: Name.optional().describe("Only what this agent stored"),
  share: z
    .boolean()
    .optional()
    .describe("For a teammate: nothing private, personal, global or forgotten, and no conversations"),
  conversations: z.boolean().optional().describe("With `share`: the projects' conversations too"),
};

const Input = z.strictObject({
  path: Label.optional().describe("A new file, or for Markdown a new folder"),
  format: z.enum(["jsonl", "markdown"]).default("jsonl").describe("JSON Lines, or a folder of Markdown files"),
  ...scopeFields,
});
type Input = z.output<typeof Input>;

const Output = z.object({
  path: z.string().describe("Where it was written"),
  format: z.string().describe("The format that it has"),
  records: z.record(z.string(), z.int()).describe("How many of each type"),
  note: z.string().optional().describe("What it holds and leaves out"),
});

export function describeExport({ share, conversations }: Pick<Input, "share" | "conversations">): string {
  const never =
    "end users' stores, attached vaults, tokens, settings, the history of changes and other agents' private records";
  return share
    ? `It leaves out all that is private, global or forgotten, diaries, personas, skills, ${conversations ? "" : "conversations, "}${never}.`
    : `It holds your private and personal records; --share makes one for a teammate. It leaves out ${never}.`;
}

export function clientPager(
  { send }: Pick<Client, "send">,
  { user, project, agent, share, conversations }: Input,
): Pager {
  return (cursor) =>
    send("export_records", { user, project, agent, share, conversations, cursor }) as Promise<ExportPage>;
}

async function exportFor(
  { path: given, format, ...scope }: Input,
  asker: Pick<Client, "config" | "caller" | "progress">,
  pager: Pager,
): Promise<z.output<typeof Output>> {
  const { writeExport } = await import("./export.ts");
  const { fileAt, pathToWrite } = await import("./places.ts");
  const name = `haima-export-${stampOf(Date.now())}${format === "jsonl" ? ".jsonl" : ""}`;
  const chosen = pathToWrite(asker, given ?? name, name);
  const path = format === "jsonl" ? fileAt(chosen, name) : chosen;
  const records = await writeExport(path, format, pager, asker.progress);
  // An end user's export is theirs to keep, and its name may hold their id.
  if ((asker.caller.user ?? scope.user) === undefined)
    noteCopy(asker.config.home, { path, what: "export" }, Date.now());
  return { path, format, records, note: describeExport(scope) };
}

export const exportStore = defineOperation({
  summary: "Write what you may see as JSON Lines or Markdown",
  // For writing on the server's disk. A client writes on its own, and needs only `export_records`.
  access: "owner",
  input: Input,
  output: Output,
  userIn: ({ user }) => user,
  async run(input, context) {
    const { exportPage } = await import("./records.ts");
    return exportFor(input, context, (cursor) => exportPage(context, { ...input, cursor }));
  },
  onClient: (input, client) => exportFor(input, client, clientPager(client, input)),
  render({ path, records, note }) {
    const counts = Object.entries(records).map(([type, count]) => `${type}: ${count}`);
    return `Exported ${counts.length > 0 ? `(${counts.join(", ")})` : "nothing"} to ${path}\n${note ?? ""}`;
  },
});

export const exportRecords = defineOperation({
  summary: "Read one page of an export",
  access: "read",
  input: z.strictObject({
    ...scopeFields,
    cursor: z.string().max(10_000).optional().describe("The last page's `next`"),
  }),
  output: ExportPage,
  userIn: ({ user }) => user,
  run: async (input, context) => (await import("./records.ts")).exportPage(context, input),
  render: ({ records }) => `${plural(records.length, "record")}.`,
});
