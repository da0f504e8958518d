import { existsSync, readFileSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { quote } from "../../base/text/inert.ts";
import { plural } from "../../base/text/plural.ts";
import { projectToRead, requireProject } from "../../memory/projects/names.ts";
import { noteCopy } from "../../store/records/copies.ts";
import { Label } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { expandPath } from "../../store/settings/home.ts";
import { pagesOf, sizeOf } from "./format.ts";
import { EntryOutput, entryOutput } from "./output.ts";
import { entriesInView } from "./told.ts";

const LibraryOutput = z.object({
  project: z.string().nullable().describe("Whose library this is"),
  pages: z
    .array(
      z.object({
        path: z.string().describe("In the vault"),
        project: z.string().nullable().describe("Null when it is global"),
        size: z.int().describe("Characters other than whitespace"),
        cap: z.int().describe("The most characters that it may hold"),
        entries: z.int().describe("How many it holds"),
        text: z.string().describe("Its Markdown"),
      }),
    )
    .describe("The library's pages"),
  entries: z.array(EntryOutput).describe("The entries on them"),
});

const project = Label.optional().describe("The project; the current one unless given");

export const library = defineOperation({
  summary: "Show the library: its pages, how full they are, and its entries",
  access: "read",
  input: z.strictObject({ project }),
  output: LibraryOutput,
  commands: [{ path: "library" }],
  async run(input, context) {
    const { caller, config } = context;
    const named = (await projectToRead(context, input.project)) ?? caller.place.project ?? null;
    const projects = named ? [null, named] : [null];
    const entries = await entriesInView(context, projects);
    const pages = projects.flatMap((scope) =>
      pagesOf(
        entries.filter((entry) => entry.project === scope),
        config.time_zone,
      ).map(({ lines, ...page }) => ({
        ...page,
        project: scope,
        size: sizeOf(page.text),
        entries: lines.size,
      })),
    );
    return { project: named, pages, entries: entries.map(entryOutput) };
  },
  render({ pages, entries }) {
    if (entries.length === 0) return "The library is empty. `haima sleep` distils it from conversations.";
    return [
      ...pages
        .filter((page) => page.entries > 0)
        .map(
          (page) =>
            `${page.project ?? "global"} ${page.path}: ${plural(page.entries, "line")}, ${page.size} of ${page.cap} characters`,
        ),
      ...entries.map(({ id, tier, tag, state, text }) => `[${id}] ${tier} · ${tag} · ${state} ${quote(text)}`),
    ].join("\n");
  },
});

const EXPORTED = "<!-- Written by `haima library export`, which replaces this file. -->";

function notAtShell(): HaimaError {
  return new HaimaError("FORBIDDEN", "Only a person may write into a workspace.", "Run `haima library export` there.");
}

export const libraryExport = defineOperation({
  summary: "Write a project's library into its workspace",
  access: "owner",
  input: z.strictObject({ folder: Label.default("docs/haima").describe("Where to write it"), project }),
  output: z.object({ files: z.array(z.string()).describe("Those that were written") }),
  commands: [{ path: "library export", args: ["folder"], example: "docs/memory" }],
  run: () => Promise.reject(notAtShell()),
  async onClient({ folder, project: named }, { caller, config, send }) {
    if (caller.roots) throw notAtShell();
    const found = LibraryOutput.parse(await send("library", { project: named }));
    if (!found.project)
      throw new HaimaError("INVALID_INPUT", "project: required.", "Run it inside a repository, or name one.");
    const root = expandPath(folder, config.environment, caller.place.directory);
    const pages = found.pages.filter((page) => page.project !== null && page.entries > 0);
    const files = pages.map(({ path }) => join(root, path));
    const foreign = files.find((file) => existsSync(file) && !readFileSync(file, "utf8").startsWith(EXPORTED));
    if (foreign) throw new HaimaError("CONFLICT", say`${foreign} was not written by haima.`, "Choose another folder.");
    for (const [index, file] of files.entries()) {
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, `${EXPORTED}\n\n${pages[index]!.text}`);
      noteCopy(config.home, { path: file, what: "export" }, Date.now());
    }
    return { files };
  },
  render: ({ files }) => files.join("\n") || "This project has nothing in the library yet.",
});

export const libraryImport = defineOperation({
  summary: "Take in a library that another program kept as files",
  access: "owner",
  input: z.strictObject({
    files: z
      .record(Label, z.string().max(1_000_000))
      .describe("The text of each file, by its path under the library's root"),
    dry_run: z.boolean().default(false).describe("Count, and change nothing"),
  }),
  output: z.object({
    added: z.int().describe("New entries"),
    unchanged: z.int().describe("Entries that were here already"),
    rejected: z
      .array(z.object({ line: z.string().describe("Its text"), reason: z.string().describe("Why") }))
      .describe("The lines that the gate refused"),
  }),
  async run({ files, dry_run }, context) {
    requireProject(context.caller, null);
    return (await import("./import.ts")).importLibrary(context, files, { dryRun: dry_run });
  },
  render: ({ added, unchanged, rejected }) =>
    [
      `${added} added, ${unchanged} unchanged.`,
      ...rejected.map(({ line, reason }) => `Searchable only (${reason}) ${quote(line)}`),
    ].join("\n"),
});
