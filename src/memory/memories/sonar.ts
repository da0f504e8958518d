import { mkdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import * as z from "zod";
import { HaimaError, messageOf } from "../../base/errors.ts";
import { derivedId } from "../../base/ids.ts";
import { say } from "../../base/locale/say.ts";
import { plural } from "../../base/text/plural.ts";
import { noteCopy } from "../../store/records/copies.ts";
import type { Client } from "../../store/runtime/operation.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { filterFields, filterOf } from "./fields.ts";
import type { Memory } from "./memory.ts";
import { listMemories } from "./sql.ts";

/** Made on demand and never stored, so it cannot outlive its memory or reach someone who may not see that. */
export async function sonarLine(source: Pick<Memory, "id" | "text" | "title" | "importance">): Promise<string> {
  return (await import("../../base/text/sonar.ts")).sonarOf(source);
}

const Input = z.strictObject({
  ...filterFields,
  out: z.string().optional().describe("Write all lines to this folder, as one .clsc.md file a project"),
  limit: z.int().min(1).max(1_000).default(50).describe("Most lines"),
  after: z.int().min(0).optional().describe("Continue from a result's `next`"),
});

const Output = z.object({
  lines: z
    .array(
      z.object({
        id: z.string().describe("For `get`"),
        project: z.string().nullable().describe("Null when it is global"),
        sonar: z.string().describe("The digest"),
      }),
    )
    .describe("One for each memory"),
  next: z.int().nullable().describe("Where the next page starts; null at the end"),
  files: z
    .array(z.object({ path: z.string().describe("Where it is"), lines: z.int().describe("How many it holds") }))
    .optional()
    .describe("Those that were written"),
});

type Output = z.output<typeof Output>;

function fileNameOf(project: string | null): string {
  if (project === null) return "global.clsc.md";
  const plain = [...project.replace(/[^\p{L}\p{N}]+/gu, "-")].slice(-50).join("");
  const isExact =
    plain === project && plain === plain.toLowerCase() && !/^(?:global|con|prn|aux|nul|com\d|lpt\d)$/.test(plain);
  return `${isExact ? plain : `${plain.replace(/^-/, "")}-${derivedId("", project).slice(0, 6)}`}.clsc.md`;
}

async function exportLines(client: Client, folder: string, filter: object): Promise<Output> {
  const { default: writeFile } = await import("write-file-atomic");
  const byProject = new Map<string | null, string[]>();
  let done = 0;
  for (let after: number | null = 0; after !== null; ) {
    const page = (await client.send("sonar", { ...filter, after, limit: 200 })) as Output;
    for (const { project, sonar } of page.lines)
      if (!byProject.get(project)?.push(sonar)) byProject.set(project, [sonar]);
    done += page.lines.length;
    client.progress({ unit: "memories", done });
    after = page.next;
  }
  const files = [...byProject].map(([project, lines]) => ({ path: join(folder, fileNameOf(project)), lines }));
  try {
    await mkdir(folder, { recursive: true });
    for (const { path, lines } of files) {
      await writeFile(path, `${lines.join("\n")}\n`, { mode: 0o600 });
      noteCopy(client.config.home, { path, what: "export" }, Date.now());
    }
  } catch (error) {
    throw new HaimaError(
      "FILE_UNREADABLE",
      say`Cannot write to ${folder}: ${messageOf(error)}.`,
      "Name another folder.",
    );
  }
  return { lines: [], next: null, files: files.map(({ path, lines }) => ({ path, lines: lines.length })) };
}

export const sonar = defineOperation({
  summary: "Skim memories as one line each, or export those lines",
  access: "read",
  input: Input,
  output: Output,
  commands: [{ path: "sonar", example: "--project shop" }],
  onClient: ({ out, ...filter }, client) =>
    out === undefined ? undefined : exportLines(client, resolve(client.caller.place.directory ?? "", out), filter),
  async run({ out, limit, after, ...fields }, context) {
    if (out !== undefined)
      throw new HaimaError("FORBIDDEN", "out: a server writes no files.", "Run `haima sonar --out` on your machine.");
    const memories = await listMemories(context.db, context.caller, await filterOf(context, fields), {
      limit: limit + 1,
      after,
    });
    const lines: Output["lines"] = [];
    for (const memory of memories.slice(0, limit))
      lines.push({ id: memory.id, project: memory.project, sonar: await sonarLine(memory) });
    return { lines, next: memories.length > limit ? memories[limit - 1]!.num : null };
  },
  render({ lines, next, files }) {
    const shown =
      files?.map(({ path, lines: count }) => `${path}: ${plural(count, "line")}`) ?? lines.map((line) => line.sonar);
    return [...shown, ...(next ? [`More with --after ${next}.`] : [])].join("\n") || "No memory matches.";
  },
});
