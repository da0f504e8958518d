import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { counted, say } from "../../base/locale/say.ts";
import { docPath } from "../../base/package.ts";
import { plural } from "../../base/text/plural.ts";
import { conversationTitles } from "../../memory/memories/conversations.ts";
import { otherVersions } from "../../memory/memories/corrections.ts";
import { filterFields, filterOf } from "../../memory/memories/fields.ts";
import { ANY_STATE, type MemoryHead } from "../../memory/memories/memory.ts";
import { holdsAny, listHeads, requireMemories } from "../../memory/memories/sql.ts";
import { memoryTable } from "../../memory/memories/table.ts";
import { listBackups } from "../../store/db/backup-file.ts";
import type { Fields } from "../../store/records/kind.ts";
import { catalogueOf, idOf } from "../../store/records/kind.ts";
import { isPurgeable, purgeRecords } from "../../store/records/purge.ts";
import { notFound } from "../../store/records/read.ts";
import { findRecords } from "../../store/records/rows.ts";
import { amendAll } from "../../store/records/write.ts";
import type { Context } from "../../store/runtime/context.ts";
import { Label } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";

const MOST_FILES_NAMED = 20;

const Input = z.strictObject({
  id: z.array(Label).max(1_000).optional().describe("Ids to forget"),
  ...filterFields,
  yes: z.boolean().optional().describe("Confirm forgetting by filter"),
  purge: z.boolean().optional().describe("Erase for good, from the file's bytes too"),
  corrections: z.boolean().optional().describe("With `purge`: also what it corrected, and what corrected it"),
});

/** A purge takes a record of any kind. One that the caller may not see is as missing as one never stored. */
async function requirePurgeable(context: Context, ids: string[]): Promise<string[]> {
  const found = new Set<string>();
  for (const kind of (await catalogueOf(context)).kinds.filter(isPurgeable))
    for (const record of await findRecords<Fields>(context.db, kind, context.caller, ids, "heads"))
      found.add(idOf(kind, record));
  const missing = ids.find((id) => !found.has(id));
  if (missing !== undefined) throw notFound(missing);
  return ids;
}

async function chosen(
  context: Context,
  { id, yes, purge, corrections: _, ...fields }: z.output<typeof Input>,
): Promise<string[]> {
  const filter = await filterOf(context, fields);
  const hasFilter = Object.entries(filter).some(
    ([name, value]) => value !== undefined && (name !== "tags" || value.length > 0),
  );
  if (Boolean(id?.length) === hasFilter) {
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
  if (id?.length)
    return purge ? requirePurgeable(context, id) : requireMemories(context, context.db, id).then(() => id);
  const heads = await listHeads(context.db, context.caller, {
    ...filter,
    states: purge ? ANY_STATE : undefined,
  });
  if (heads.length === 0)
    throw new HaimaError("NOT_FOUND", "No memory matches that filter.", "Check its spelling with `haima browse`.");
  if (yes) return heads.map((head) => head.id);
  throw new HaimaError(
    "CONFIRMATION_NEEDED",
    say`This would ${purge ? "purge" : "forget"} ${counted(heads.length, "memory", "memories")}.`,
    "Add --yes to go ahead.",
  );
}

export const forget = defineOperation({
  summary: "Hide memories, or erase records of any kind for good",
  access: "write",
  accessFor: ({ purge }) => (purge ? "owner" : "write"),
  input: Input,
  output: z.object({
    forgotten: z.int(),
    purged: z.boolean(),
    batch: z.string(),
    backups: z.array(z.string()).describe("After a purge: backups that may still hold the text"),
    corrections: z.array(z.string()).optional().describe("After a purge: its earlier and later versions, which stay"),
    files: z.array(z.string()).optional().describe("After a purge: the files that it was read from, which stay"),
    warning: z.string().optional(),
  }),
  tool: {
    description: "Hide a wrong or unwanted memory. To correct one, use remember with supersedes.",
    fields: ["id"],
    removes: true,
  },
  commands: [{ path: "forget", args: ["id..."], example: "ID --purge" }],
  async run(input, context) {
    const ids = await chosen(context, input);
    const batch = context.batch.id;
    if (!input.purge) {
      return {
        forgotten: await amendAll(context, memoryTable, ids, "forget", { state: "forgotten" }),
        purged: false,
        batch,
        backups: [],
      };
    }
    const visible = (some: string[]): Promise<MemoryHead[]> =>
      listHeads(context.db, context.caller, { ids: some, states: ANY_STATE });
    const around = (await visible(await otherVersions(context.db, ids))).map(({ id }) => id);
    const sources = (await visible(ids)).flatMap(({ kind, source }) =>
      kind !== "note" && source && isAbsolute(source) ? source : [],
    );
    const { purged, scrubbed } = await purgeRecords(context, input.corrections ? [...ids, ...around] : ids);
    const corrections = (await visible(around)).map(({ id }) => id);
    // A caller elsewhere may have uploaded any path, and must not learn what exists on this machine.
    const files = [...new Set(sources)]
      .filter((path) => context.caller.roots || existsSync(path))
      .slice(0, MOST_FILES_NAMED);
    const warning =
      context.db.engine === "postgres"
        ? say`PostgreSQL may keep the bytes in its files and write-ahead log until it reuses them; ${docPath("postgres")} says how to clear them.`
        : say("Another process is reading the store, so the bytes stay on disk until it has finished.");
    return {
      forgotten: purged,
      purged: true,
      batch,
      backups: listBackups(context.config.home),
      ...(corrections.length > 0 && { corrections }),
      ...(files.length > 0 && { files }),
      ...(!scrubbed && { warning }),
    };
  },
  render: ({ forgotten, purged, batch, backups, corrections, files = [], warning }, view) =>
    [
      `${purged ? "Purged" : "Forgot"} ${purged ? plural(forgotten, "record") : plural(forgotten, "memory", "memories")}.${!purged && forgotten && view.isShell ? ` To undo: haima undo ${batch}` : ""}`,
      ...(corrections
        ? [
            `Its other versions stay, and may hold the same text. To purge them: haima forget ${corrections.join(" ")} --purge`,
          ]
        : []),
      ...files.map((path) => `The file that it was read from is not touched: ${path}`),
      ...backups.map((path) => `This backup may still hold the text: ${path}`),
      ...(warning ? [warning] : []),
    ].join("\n"),
});
