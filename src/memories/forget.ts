import * as z from "zod";
import { RECORD_KINDS } from "../app/kinds.ts";
import { HaimaError } from "../base/errors.ts";
import { docPath } from "../base/package.ts";
import { listBackups } from "../db/backup-file.ts";
import { projectToWrite } from "../projects/names.ts";
import type { Context } from "../runtime/context.ts";
import { Label, Name } from "../runtime/fields.ts";
import { defineOperation } from "../runtime/operation.ts";
import { CATEGORIES } from "../text/classify.ts";
import { plural } from "../text/plural.ts";
import { Attribution, attributionOf, filterFields, filterOf, headline } from "./fields.ts";
import { ANY_STATE, type MemoryHead } from "./memory.ts";
import { purgeMemories } from "./purge.ts";
import { type Amendment, amend, requireMemories } from "./record.ts";
import { listHeads, versionsOf } from "./sql.ts";

const MEMORIES_A_TRANSACTION = 2_000;

const Input = z.strictObject({
  id: z.array(Label).max(1_000).optional().describe("Ids to forget"),
  ...filterFields,
  yes: z.boolean().optional().describe("Confirm forgetting by filter"),
  purge: z.boolean().optional().describe("Erase for good, from the file's bytes too"),
});

async function chosen(context: Context, { id, yes, purge, ...fields }: z.output<typeof Input>): Promise<MemoryHead[]> {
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
  if (id?.length) return requireMemories(context, context.db, id);
  const heads = await listHeads(context.db, context.caller, {
    ...filter,
    states: purge ? ANY_STATE : undefined,
  });
  if (heads.length === 0)
    throw new HaimaError("NOT_FOUND", "No memory matches that filter.", "Check its spelling with `haima browse`.");
  if (yes) return heads;
  throw new HaimaError(
    "CONFIRMATION_NEEDED",
    `This would ${purge ? "purge" : "forget"} ${plural(heads.length, "memory", "memories")}.`,
    "Add --yes to go ahead.",
  );
}

/** In short transactions, so that a large change never holds the lock for long. */
export async function amendAll(
  context: Context,
  heads: MemoryHead[],
  change: Omit<Amendment, "memory">,
): Promise<number> {
  let changed = 0;
  for (let from = 0; from < heads.length; from += MEMORIES_A_TRANSACTION) {
    const ids = heads.slice(from, from + MEMORIES_A_TRANSACTION).map(({ id }) => id);
    changed += await context.db.write(async (tx) => {
      const current = await listHeads(tx, null, { ids, states: ANY_STATE });
      return amend(
        context,
        tx,
        current.map((memory) => ({ memory, ...change })),
      );
    });
  }
  return changed;
}

export const forget = defineOperation({
  summary: "Hide memories, or erase them for good",
  access: "write",
  accessFor: ({ purge }) => (purge ? "owner" : "write"),
  input: Input,
  output: z.object({
    forgotten: z.int(),
    purged: z.boolean(),
    batch: z.string(),
    backups: z.array(z.string()).describe("After a purge: backups that may still hold the text"),
    warning: z.string().optional(),
  }),
  tool: {
    description: "Hide a wrong or unwanted memory. To correct one, use remember with supersedes.",
    fields: ["id"],
    removes: true,
  },
  commands: [{ path: "forget", args: ["id..."] }],
  async run(input, context) {
    const heads = await chosen(context, input);
    const batch = context.batch.id;
    if (!input.purge) {
      return {
        forgotten: await amendAll(context, heads, { action: "forget", patch: { state: "forgotten" } }),
        purged: false,
        batch,
        backups: [],
      };
    }
    const { purged, scrubbed } = await purgeMemories(context, heads, RECORD_KINDS);
    const warning =
      context.db.engine === "postgres"
        ? `PostgreSQL may keep the bytes in its files and write-ahead log until it reuses them; ${docPath("postgres")} says how to clear them.`
        : "Another process is reading the store, so the bytes stay on disk until it has finished.";
    return {
      forgotten: purged,
      purged: true,
      batch,
      backups: listBackups(context.config.home),
      ...(!scrubbed && { warning }),
    };
  },
  render: ({ forgotten, purged, batch, backups, warning }, view) =>
    [
      `${purged ? "Purged" : "Forgot"} ${plural(forgotten, "memory", "memories")}.${!purged && forgotten && view.isShell ? ` To undo: haima undo ${batch}` : ""}`,
      ...backups.map((path) => `This backup may still hold the text: ${path}`),
      ...(warning ? [warning] : []),
    ].join("\n"),
});

export const revise = defineOperation({
  summary: "Pin, refile or recover a memory; its text never changes",
  access: "write",
  input: z.strictObject({
    id: Label.describe("The memory"),
    pinned: z.boolean().optional().describe("Always in wake-up"),
    importance: z.number().min(0).max(1).optional().describe("0 to 1"),
    project: Label.optional().describe("Move it to this project"),
    global: z.boolean().optional().describe("Move it out of any project"),
    topic: Name.optional().describe("Its new topic"),
    category: z.enum(CATEGORIES).optional().describe("Its new category"),
    recover: z.boolean().optional().describe("Bring it back after `forget`"),
  }),
  output: Attribution,
  commands: [
    { path: "revise", args: ["id"] },
    { path: "pin", summary: "Keep a memory in every wake-up", args: ["id"], flags: [], fixed: { pinned: true } },
    { path: "unpin", summary: "Let a pinned memory go", args: ["id"], flags: [], fixed: { pinned: false } },
  ],
  async run({ id, recover, global, project, ...fields }, context) {
    const heads = await requireMemories(context, context.db, [id]);
    const moved = global || project ? { project: await projectToWrite(context, global ? null : project) } : {};
    await amendAll(context, heads, { action: "update", patch: { ...fields, ...moved } });
    const { origin, state, supersededBy } = heads[0]!;
    if (recover && !(state === "superseded" && supersededBy)) {
      const versions = await versionsOf(context.db, origin ? [origin] : []);
      const successor = supersededBy ?? versions.find((head) => head.state === "active" && head.id !== id)?.id ?? null;
      const patch = { state: successor ? "superseded" : "active", supersededBy: successor } as const;
      await amendAll(context, heads, { action: "restore", patch });
    }
    return attributionOf((await requireMemories(context, context.db, [id]))[0]!);
  },
  render: (memory, view) => headline(memory, view, memory.topic, memory.category, memory.pinned && "pinned"),
});
