import { mkdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import * as z from "zod";
import { aliasesOf } from "../../facts/aliases.ts";
import { HaimaError, messageOf } from "../../model/errors.ts";
import { ENTITY_TYPES } from "../../model/fact.ts";
import { derivedId } from "../../model/ids.ts";
import type { Memory } from "../../model/memory.ts";
import type { Context } from "../../runtime/context.ts";
import type { Excerpt } from "../../search/excerpts.ts";
import type { Hit } from "../../search/hit.ts";
import { listMemories } from "../../store/memories.ts";
import { oneLine, quote } from "../../text/inert.ts";
import { countTokens } from "../../text/tokens.ts";
import { filterFields, filterOf, plural } from "../fields.ts";
import { type Client, defineOperation } from "../operation.ts";

/** Made on demand and never stored, so it cannot outlive its memory or reach someone who may not see that. */
export async function sonarLine(source: Pick<Memory, "id" | "text" | "title" | "importance">): Promise<string> {
  return (await import("../../text/sonar.ts")).sonarOf(source);
}

/** For a search: one line for each memory that was hit, as far as the budget goes. `more` is how many did not fit. */
export async function skim(
  { db, caller }: Context,
  hits: Hit[],
  budget: number,
): Promise<{ excerpts: Excerpt[]; more: number }> {
  const best = hits.filter(
    (hit, at) => hits.findIndex(({ passage }) => passage.memory.id === hit.passage.memory.id) === at,
  );
  const excerpts: Excerpt[] = [];
  let left = budget;
  for (const hit of best) {
    const { id, state } = hit.passage.memory;
    const [memory] = await listMemories(db, caller, { ids: [id], states: [state] });
    if (!memory) continue;
    const text = await sonarLine(memory);
    left -= countTokens(text);
    if (left < 0) break;
    excerpts.push({ hit, text, start: hit.passage.start, isCut: false });
  }
  return { excerpts, more: best.length - excerpts.length };
}

const Input = z.strictObject({
  ...filterFields,
  out: z.string().optional().describe("Write all lines to this folder, as one .clsc.md file a project"),
  limit: z.int().min(1).max(1_000).default(50).describe("Most lines"),
  after: z.int().min(0).optional().describe("Continue from a result's `next`"),
});

const Output = z.object({
  lines: z.array(z.object({ id: z.string(), project: z.string().nullable(), sonar: z.string() })),
  next: z.int().nullable(),
  files: z.array(z.object({ path: z.string(), lines: z.int() })).optional(),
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
    for (const { path, lines } of files) await writeFile(path, `${lines.join("\n")}\n`, { mode: 0o600 });
  } catch (error) {
    throw new HaimaError("FILE_UNREADABLE", `Cannot write to ${folder}: ${messageOf(error)}.`, "Name another folder.");
  }
  return { lines: [], next: null, files: files.map(({ path, lines }) => ({ path, lines: lines.length })) };
}

export const sonar = defineOperation({
  summary: "Skim memories as one line each, or export those lines",
  access: "read",
  input: Input,
  output: Output,
  commands: [{ path: "sonar" }],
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

export const entities = defineOperation({
  summary: "List the people, places and other names in a text",
  access: "read",
  input: z.strictObject({ text: z.string().max(200_000).describe("The text, or a memory's id") }),
  output: z.object({
    entities: z.array(
      z.object({
        name: z.string().describe("As the text has it"),
        id: z.string().describe("The same for every spelling and alias"),
        type: z.enum(ENTITY_TYPES),
        count: z.int(),
      }),
    ),
  }),
  commands: [{ path: "kg entities", args: ["text..."] }],
  async run({ text }, context) {
    const { entitiesOf } = await import("../../text/entities.ts");
    const [memory] = /^\w{1,64}$/.test(text) ? await listMemories(context.db, context.caller, { ids: [text] }) : [];
    const aliases = await aliasesOf(context);
    const found = await entitiesOf(memory?.text ?? text);
    return { entities: found.map(({ name, type, count }) => ({ name, id: aliases.idOf(name), type, count })) };
  },
  render: (output) =>
    output.entities.map(({ name, type, count }) => quote(oneLine(`${name} (${type}, ${count})`))).join("\n") ||
    "No names.",
});
