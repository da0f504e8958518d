import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import type { SourceFile } from "../source.ts";
import type { Converted } from "./document.ts";
import { blocks, fenced, heading } from "./markdown.ts";

const Text = z.union([z.string(), z.array(z.string()).transform((lines) => lines.join(""))]).nullish();
const Output = z.object({
  text: Text,
  ename: z.string().optional(),
  evalue: z.string().optional(),
  data: z.object({ "text/markdown": Text, "text/plain": Text }).optional(),
});
const Cell = z.object({
  cell_type: z.string(),
  source: Text,
  outputs: z.array(Output).nullish(),
  // Version 3 only.
  input: Text,
  level: z.int().positive().optional(),
});
const Notebook = z.object({
  cells: z.array(Cell).optional(),
  worksheets: z.array(z.object({ cells: z.array(Cell) })).optional(),
  metadata: z.object({ language_info: z.object({ name: z.string().optional() }).optional() }).optional(),
});

function outputText(output: z.infer<typeof Output>): string {
  const text = output.ename ? `${output.ename}: ${output.evalue}` : (output.text ?? output.data?.["text/plain"]);
  return output.data?.["text/markdown"] ?? fenced(stripVTControlCharacters(text ?? ""), "output");
}

function cellText(cell: z.infer<typeof Cell>, language: string | undefined): string {
  const source = cell.source ?? cell.input ?? "";
  if (cell.cell_type === "heading") return heading(cell.level ?? 1, source);
  if (cell.cell_type === "markdown") return source.replace(/data:image\/[\w+.-]+;base64,[\w+/=]+/g, "");
  return blocks([fenced(source, cell.cell_type === "code" ? language : ""), ...(cell.outputs ?? []).map(outputText)]);
}

export async function convert(file: SourceFile): Promise<Converted> {
  const { data, error } = Notebook.safeParse(JSON.parse(await file.text()));
  if (error) throw new Error(`unexpected value at ${error.issues[0]?.path.join(".") || "the top level"}`);
  const cells = data.cells ?? data.worksheets?.flatMap((worksheet) => worksheet.cells);
  if (!cells) throw new Error("it has no list of cells");
  return { text: blocks(cells.map((cell) => cellText(cell, data.metadata?.language_info?.name))) };
}
