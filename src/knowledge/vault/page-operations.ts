import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { oneLine, quote } from "../../base/text/inert.ts";
import { Attribution, attributionOf, headline } from "../../memory/memories/fields.ts";
import type { Context } from "../../store/runtime/context.ts";
import { Label, Name, Tags } from "../../store/runtime/fields.ts";
import { defineOperation, type View } from "../../store/runtime/operation.ts";
import type { EditedPage } from "./edit.ts";
import { isWritable } from "./files.ts";
import { PAGE_TYPES, pageName } from "./page.ts";
import { vaultNamed } from "./vaults.ts";

export const PageText = z.string().max(2_000_000).regex(/\S/, "is blank");

export const Edited = z.object({
  name: z.string().describe("The page's name"),
  id: z.string().nullable().describe("Its indexed copy. Null when deleted or queued"),
  source: z.string().describe("The file"),
  url: z.string().describe("Opens it in Obsidian"),
  outcome: z.enum(["created", "changed", "moved", "deleted", "unchanged", "queued"]).describe("What became of it"),
  batch: z.string().describe("For `undo`"),
});

export function edited(page: EditedPage, { batch }: Context): z.output<typeof Edited> {
  return { ...page, batch: batch.id };
}

export function renderEdited({ name, id, outcome, batch }: z.output<typeof Edited>, view: View): string {
  if (outcome === "queued") return `${name}: queued for the server that keeps the vault.`;
  return `${name}: ${outcome}${id ? ` (${id})` : ""}.${view.isShell && outcome !== "unchanged" ? ` To undo: haima undo ${batch}` : ""}`;
}

const filing = ["type", "project", "global", "topic", "tags", "private"] as const;

export const writePage = defineOperation({
  summary: "Append to a page, or set a tide's current truth",
  access: "write",
  accessFor: ({ mode }) => (mode === "replace" ? "owner" : "write"),
  input: z.strictObject({
    page: Label.describe("Title or path; made if new"),
    text: PageText.describe("Markdown"),
    mode: z
      .enum(["append", "truth", "create", "replace"])
      .default("append")
      .describe("truth: set a tide's current truth"),
    type: z
      .enum(["note", "pearl", "chart", "research", "tide", "skill"])
      .optional()
      .describe("Of a new page; a skill is proposed"),
    project: Label.optional().describe("Default: the current one"),
    global: z.boolean().optional().describe("For every project"),
    topic: Name.optional().describe("A new page's folder in its project"),
    tags: Tags.optional().describe("A new page's tags"),
    private: z.boolean().optional().describe("A new page that no other agent sees"),
    note: z.string().max(10_000).optional().describe("Why the truth changed, for the timeline"),
    date: Label.optional().describe("The day of a timeline entry; default today"),
  }),
  output: Edited,
  tool: {
    description:
      "Append to a Markdown page that people read too. A tide is a page with a rewritable current truth above a timeline.",
    fields: ["page", "text", "mode", "type", "project"],
  },
  commands: [
    {
      path: "page append",
      summary: "Add to a page, or to a tide's timeline",
      args: ["page", "text..."],
      flags: [...filing, "date"],
      example: "Releases Shipped 2.4",
    },
    {
      path: "page truth",
      summary: "Set a tide's current truth",
      args: ["page", "text..."],
      flags: [...filing.slice(1), "note", "date"],
      fixed: { mode: "truth" },
      example: "Releases We ship on Tuesdays",
    },
    {
      path: "page create",
      summary: "Write a new page",
      args: ["page", "text..."],
      flags: [...filing],
      fixed: { mode: "create" },
      example: "Caching Keys expire after an hour",
    },
    {
      path: "page replace",
      summary: "Rewrite a page",
      args: ["page", "text..."],
      flags: ["project", "global"],
      fixed: { mode: "replace" },
      example: "Caching Keys expire after a day",
    },
  ],
  async run(input, context) {
    const [{ writePage }, { proposeSkill }] = await Promise.all([import("./write.ts"), import("./skills.ts")]);
    if (input.type === "skill" && input.private) {
      throw new HaimaError(
        "INVALID_INPUT",
        "private: a skill is for every agent.",
        "Leave out `private`, or choose another type.",
      );
    }
    const page =
      input.type === "skill"
        ? proposeSkill(context, input.page, input.text)
        : writePage(context, { ...input, isOnly: true });
    return edited(await page, context);
  },
  render: renderEdited,
  shown: ({ id }) => (id ? [id] : []),
});

export const correctPage = defineOperation({
  summary:
    "Change only the lines of a page that differ from what `read_page` gives, so its file keeps what was redacted",
  internal: true,
  access: "owner",
  input: z.strictObject({
    page: Label.describe("Its name"),
    text: PageText.describe("All of it, with its front matter"),
  }),
  output: Edited,
  async run({ page, text }, context) {
    const { correctPage } = await import("./write.ts");
    return edited(await correctPage(context, page, text), context);
  },
  render: renderEdited,
});

export const movePage = defineOperation({
  summary: "Rename a page, or archive it in Depth/",
  access: "owner",
  input: z.strictObject({
    page: Label.describe("Its name"),
    to: Label.optional().describe("Its new name; default the archive"),
  }),
  output: Edited.extend({
    unlinked: z.array(z.string()).optional().describe("Read-only pages whose links to it could not follow"),
  }),
  commands: [
    { path: "page move", summary: "Rename or move a page", args: ["page", "to"], example: "Caching Cache" },
    { path: "page archive", summary: "Move a page to Depth/", args: ["page"], flags: [], example: "Caching" },
  ],
  async run({ page, to }, context) {
    const { movePage } = await import("./move.ts");
    return edited(await movePage(context, page, to), context);
  },
  render: (output, view) =>
    [
      renderEdited(output, view),
      ...(output.unlinked ?? []).map((name) => oneLine(`${name} is read-only, and keeps its old link.`)),
    ].join("\n"),
});

export const deletePage = defineOperation({
  summary: "Delete a page's file; this can be undone",
  access: "owner",
  input: z.strictObject({ page: Label.describe("Its name") }),
  output: Edited,
  commands: [{ path: "page delete", args: ["page"], example: "Caching" }],
  async run({ page }, context) {
    const { deletePage } = await import("./write.ts");
    return edited(await deletePage(context, page), context);
  },
  render: renderEdited,
});

export const readPage = defineOperation({
  summary: "Show a page with its properties, links and backlinks",
  access: "read",
  input: z.strictObject({ page: Label.describe("Its name, alias or id") }),
  output: z.object({
    name: z.string().describe("The page's name"),
    vault: z.string().describe("The vault that holds it"),
    path: z.string().describe("Its file"),
    type: z.enum(PAGE_TYPES).describe("What kind of page it is"),
    url: z.string().describe("Opens it in Obsidian"),
    writable: z.boolean().describe("False in a vault, or a folder of one, that is read-only"),
    text: z.string().describe("Its Markdown"),
    body: z.string().describe("The text below the front matter"),
    properties: z.record(z.string(), z.unknown()).describe("Its front matter"),
    memory: Attribution.describe("Its indexed copy"),
    links: z
      .array(
        z.object({
          target: z.string().describe("The name that it links to"),
          anchor: z.string().optional().describe("The heading or block there"),
          label: z.string().optional().describe("The text that it shows"),
          embed: z.boolean().describe("It shows the target in place"),
          page: z.string().nullable().describe("The page that it leads to"),
        }),
      )
      .describe("Its wikilinks"),
    backlinks: z.array(z.string()).describe("The pages that link to it"),
    attachments: z
      .array(
        z.object({
          target: z.string().describe("The file that it names"),
          exists: z.boolean().describe("The vault has that file"),
        }),
      )
      .describe("Other files that it links to"),
    record: z.string().describe("The page's id in the change log, which stays through edits and moves"),
    tide: z
      .object({
        truth: z.string().describe("What holds now"),
        as_of: z.string().nullable().describe("When that was written"),
        timeline: z
          .array(z.object({ date: z.string().describe("When"), text: z.string().describe("What") }))
          .describe("What happened"),
      })
      .optional()
      .describe("A tide's parts"),
  }),
  commands: [{ path: "page read", args: ["page..."], example: "Releases" }],
  async run(input, context) {
    const { backlinksTo, linksFrom, requirePage } = await import("./read.ts");
    const { splitFrontMatter } = await import("./front-matter.ts");
    const { currentTruth, parseTide } = await import("./tide.ts");
    const { findAttachments } = await import("./attachments.ts");
    const page = await requirePage(context, input.page);
    const { vault, path, type, text } = page;
    const { properties, body } = splitFrontMatter(text);
    const tide = parseTide(text);
    const { truth, asOf } = currentTruth(tide);
    const timeline = tide.entries.map(({ start: _start, ...entry }) => entry);
    return {
      name: pageName(page),
      vault,
      path,
      type,
      url: String(page.context?.url),
      writable: isWritable(vaultNamed(context.config, vault), path),
      text,
      body,
      properties,
      memory: attributionOf(page),
      links: (await linksFrom(context, page)).map(({ start: _start, end: _end, isEmbed, page: to, ...reference }) => ({
        ...reference,
        embed: isEmbed,
        page: to ? pageName(to) : null,
      })),
      backlinks: (await backlinksTo(context, page)).map(pageName),
      attachments: await findAttachments(context.config, page),
      record: page.origin!,
      ...(type === "tide" && { tide: { truth, as_of: asOf, timeline } }),
    };
  },
  render({ name, text, memory, links, backlinks, writable }, view) {
    const targets = [...new Set(links.map(({ page, target }) => page ?? `${target} (missing)`))];
    return [
      headline({ ...memory, source: null }, view, name, !writable && "read-only"),
      quote(text.trimEnd()),
      targets.length > 0 && oneLine(`Links: ${targets.join(", ")}`),
      backlinks.length > 0 && oneLine(`Backlinks: ${backlinks.join(", ")}`),
    ]
      .filter(Boolean)
      .join("\n");
  },
  shown: ({ memory }) => [memory.id],
});
