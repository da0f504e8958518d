import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { counted, say } from "../../base/locale/say.ts";
import { plural } from "../../base/text/plural.ts";
import { conversationTitles } from "../../memory/memories/conversations.ts";
import { filterFields, filterOf } from "../../memory/memories/fields.ts";
import { ANY_STATE } from "../../memory/memories/memory.ts";
import { holdsAny, listHeads, requireMemories } from "../../memory/memories/sql.ts";
import { memoryTable } from "../../memory/memories/table.ts";
import { projectToRemove } from "../../memory/projects/names.ts";
import { listProjects } from "../../memory/projects/record.ts";
import { copiesSince } from "../../store/records/copies.ts";
import type { Fields } from "../../store/records/kind.ts";
import { catalogueOf, idOf } from "../../store/records/kind.ts";
import { isPurgeable } from "../../store/records/purge.ts";
import { notFound } from "../../store/records/read.ts";
import { findRecords } from "../../store/records/rows.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { amendAll } from "../../store/records/write.ts";
import type { Context } from "../../store/runtime/context.ts";
import { Label } from "../../store/runtime/fields.ts";
import { type Client, defineOperation } from "../../store/runtime/operation.ts";
import { describeRemains, purgeAndName, Remains } from "./purge.ts";
import { idsInProject } from "./purge-project.ts";

const Input = z.strictObject({
  id: z.array(Label).max(1_000).optional().describe("Ids to forget"),
  ...filterFields,
  yes: z.boolean().optional().describe("Confirm forgetting by filter"),
  purge: z.boolean().optional().describe("Erase for good, from the file's bytes too"),
  corrections: z.boolean().optional().describe("With `purge`: also what corrected it, on any replica"),
});

const Output = z.object({
  forgotten: z.int().describe("How many records"),
  purged: z.boolean().describe("They were erased for good"),
  batch: z.string().describe("The batch of this request"),
  ...Remains.shape,
});
type Output = z.output<typeof Output>;

/** A purge takes a record of any kind. One that the caller may not see is as missing as one never stored. */
async function requirePurgeable(context: Context, ids: string[]): Promise<void> {
  const found = new Set<string>();
  for (const kind of (await catalogueOf(context)).kinds.filter(isPurgeable))
    for (const record of await findRecords<Fields>(context.db, kind, context.caller, ids, "heads"))
      found.add(idOf(kind, record));
  const missing = ids.find((id) => !found.has(id));
  if (missing !== undefined) throw notFound(missing);
}

async function chosen(
  context: Context,
  { id, yes, purge, corrections: _, ...fields }: z.output<typeof Input>,
): Promise<{ ids: string[]; project?: string }> {
  await projectToRemove(context, fields.project);
  const filter = await filterOf(context, fields);
  const given = Object.entries(filter).filter(
    ([name, value]) => value !== undefined && (name !== "tags" || value.length > 0),
  );
  if (Boolean(id?.length) === given.length > 0) {
    throw new HaimaError(
      "INVALID_INPUT",
      "Give either ids or a filter.",
      "For example: `haima forget ID`, or `haima forget --project P`.",
    );
  }
  const [chat] = id?.length ? (await conversationTitles(context.db, id)).keys() : [];
  if (chat && (await holdsAny(context, { chat, states: ANY_STATE })))
    throw new HaimaError(
      "NOT_FOUND",
      say`${chat} is a conversation, and no memory.`,
      say`Use \`haima forget --chat ${chat}\`.`,
    );
  if (id?.length) {
    await (purge ? requirePurgeable(context, id) : requireMemories(context, context.db, id));
    return { ids: id };
  }
  const { db, caller } = context;
  const project = purge && given.length === 1 ? filter.project : undefined;
  const ids = project
    ? await idsInProject(context, caller, project)
    : (await listHeads(db, caller, { ...filter, states: purge ? ANY_STATE : undefined })).map((head) => head.id);
  // A project whose records were purged one by one still has its name.
  const isName = project && (await listProjects(db)).some(({ name }) => name === project);
  if (ids.length === 0 && !(isName && (await idsInProject(context, EVERYTHING, project)).length === 0))
    throw new HaimaError("NOT_FOUND", "No memory matches that filter.", "Check its spelling with `haima browse`.");
  if (yes) return { ids, project };
  const cause = project
    ? say`This would purge the project ${project} and its ${counted(ids.length, "record")}.`
    : say`This would ${purge ? "purge" : "forget"} ${counted(ids.length, "memory", "memories")}.`;
  throw new HaimaError("CONFIRMATION_NEEDED", cause, "Add --yes to go ahead.");
}

async function purgeOnServer(input: z.output<typeof Input>, { send, config }: Client): Promise<Output> {
  const reply = (await send("forget", input)) as Output;
  const exports = copiesSince(config.home, 0).filter(({ what }) => what === "export");
  return exports.length > 0 ? { ...reply, copies: [...(reply.copies ?? []), ...exports] } : reply;
}

export const forget = defineOperation({
  summary: "Hide memories, or erase records of any kind for good",
  access: "write",
  accessFor: ({ purge }) => (purge ? "owner" : "write"),
  input: Input,
  output: Output,
  tool: {
    description: "Hide a wrong or unwanted memory. To correct one, use remember with supersedes.",
    fields: ["id"],
    removes: true,
  },
  commands: [{ path: "forget", args: ["id..."], example: "ID --purge" }],
  async run(input, context) {
    const { ids, project } = await chosen(context, input);
    const batch = context.batch.id;
    if (!input.purge) {
      return {
        forgotten: await amendAll(context, memoryTable, ids, "forget", { state: "forgotten" }),
        purged: false,
        batch,
        backups: [],
      };
    }
    return { ...(await purgeAndName(context, ids, { ...input, project })), purged: true, batch };
  },
  // A server does not know of the exports that its client wrote.
  onClient: (input, client) =>
    input.purge && client.isRemote && client.caller.user === undefined ? purgeOnServer(input, client) : undefined,
  render: ({ forgotten, purged, batch, ...remains }, view) =>
    [
      `${purged ? "Purged" : "Forgot"} ${purged ? plural(forgotten, "record") : plural(forgotten, "memory", "memories")}.${!purged && forgotten && view.isShell ? ` To undo: haima undo ${batch}` : ""}`,
      ...describeRemains(remains),
    ].join("\n"),
});
