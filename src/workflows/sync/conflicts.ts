import * as z from "zod";
import { groupBy } from "../../base/group-by.ts";
import { oneLine, quote } from "../../base/text/inert.ts";
import { fitTokens } from "../../base/text/tokens.ts";
import { OCEAN, pageName, pathBeforeConflict } from "../../knowledge/vault/page.ts";
import { conflictCopies, listPages } from "../../knowledge/vault/page-sql.ts";
import { rivalGroups } from "../../memory/memories/corrections.ts";
import type { Memory } from "../../memory/memories/memory.ts";
import { listMemories } from "../../memory/memories/sql.ts";
import type { Db } from "../../store/db/database.ts";
import type { Viewer } from "../../store/records/visibility.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { isoTime } from "../../store/runtime/when.ts";

const SHOWN_TOKENS = 300;

const Side = z.object({
  id: z.string().describe("The memory, or the page's indexed copy"),
  text: z.string().describe("All of it"),
  agent: z.string().describe("Who wrote it"),
  time: z.string().describe("When"),
  project: z.string().nullable().describe("Null for a global one"),
  page: z.string().optional().describe("The page's name. The page itself comes first, and then its conflict copies"),
});

const Conflict = z.object({
  kind: z.enum(["memory", "page"]).describe("Rival corrections of one memory, or rival edits of one page"),
  sides: z.array(Side).describe("The versions that stand"),
});
type Conflict = z.output<typeof Conflict>;

function sideOf({ id, text, agent, time, project }: Memory, page?: string): z.output<typeof Side> {
  return { id, text, agent, time: isoTime(time), project, ...(page && { page }) };
}

/** The conflicts that the viewer may see and that nobody has settled. */
export async function openConflicts(db: Db, viewer: Viewer): Promise<Conflict[]> {
  const groups = await rivalGroups(db, viewer);
  const memories = new Map((await listMemories(db, viewer, { ids: groups.flat() })).map((one) => [one.id, one]));
  const copies = await conflictCopies(db);
  const pages = await listPages(db, viewer, { vault: OCEAN, paths: [...copies, ...copies.map(pathBeforeConflict)] });
  pages.sort((a, b) => a.path.length - b.path.length);
  return [
    ...groups.map(
      (ids): Conflict => ({
        kind: "memory",
        sides: ids.flatMap((id) => memories.get(id) ?? []).map((one) => sideOf(one)),
      }),
    ),
    // A copy may stand alone, when the other machine deleted the page.
    ...[...groupBy(pages, ({ path }) => pathBeforeConflict(path)).values()]
      .filter((sides) => sides.some(({ path }) => copies.includes(path)))
      .map((sides): Conflict => ({ kind: "page", sides: sides.map((page) => sideOf(page, pageName(page))) })),
  ];
}

export const conflicts = defineOperation({
  summary: "List what two machines changed at once, with both texts",
  access: "read",
  input: z.strictObject({
    limit: z.int().min(0).max(1_000).default(50).describe("Most conflicts; 0 only counts them"),
  }),
  output: z.object({
    total: z.int().describe("How many are open"),
    conflicts: z.array(Conflict).describe("Memories first, then pages"),
  }),
  commands: [{ path: "conflicts", example: "--limit 5" }],
  async run({ limit }, { db, caller }) {
    const open = await openConflicts(db, caller);
    return { total: open.length, conflicts: open.slice(0, limit) };
  },
  render: (output) =>
    [
      ...output.conflicts.map(({ kind, sides }) =>
        [
          ...sides.map(
            ({ id, agent, time, page, text }) =>
              `${oneLine(`[${id}] ${page ?? agent} ${time}`)}\n${quote(fitTokens(text.trim(), SHOWN_TOKENS))}`,
          ),
          kind === "page"
            ? "Put what you need into the page, and delete the copy."
            : "Correct one side, or forget the wrong one.",
        ].join("\n"),
      ),
      `Open conflicts: ${output.total}.`,
    ].join("\n\n"),
});
