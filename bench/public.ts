// Your own copy of a public benchmark: longmemeval|convomem FILE… [--mode keyword] [--every N]
import { rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { openMemory } from "../src/index.ts";
import type { Mode } from "../src/recall/search/search.ts";
import { report, scratchFolder } from "./measure.ts";
import { readConvoMem, readLongMemEval } from "./public-formats.ts";
import { type Figures, percentages, scorerFor } from "./scoring.ts";
import { writeHaystack } from "./suites.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { mode: { type: "string", default: "keyword" }, every: { type: "string", default: "1" } },
});
const [suite = "", ...paths] = positionals;
const read = { longmemeval: readLongMemEval, convomem: readConvoMem }[suite];
if (!read || paths.length === 0) throw new Error("Name longmemeval or convomem, then its files.");

const root = join(scratchFolder(), "case");
const rowsByKind = new Map<string, Figures[]>();
let seen = 0;
for (const path of paths) {
  for await (const { now = Date.now(), ...haystack } of read(path)) {
    if (seen++ % Number(values.every) !== 0) continue;
    writeHaystack(haystack, join(root, "files"));
    // In this process, so that "last week" can count from the question's own date.
    const memory = await openMemory({ home: join(root, "home"), directory: root, time_zone: "UTC", now: () => now });
    await memory.ingest({ paths: [join(root, "files")], project: "suite" });
    const score = scorerFor(haystack);
    for (const question of haystack.queries) {
      const { results } = await memory.search({
        query: question.text,
        mode: values.mode as Mode,
        limit: 100,
        budget: 20_000,
      });
      const figures = score(question, { results });
      const row: Figures = { "any-hit@5": figures["hit@5"]!, "all-hit@5": figures["all@5"]! };
      if (suite === "convomem") row["evidence@4k"] = figures["evidence@4k"]!;
      for (const kind of ["all", question.kind ?? []].flat())
        rowsByKind.set(kind, [...(rowsByKind.get(kind) ?? []), row]);
    }
    await memory.close();
    rmSync(root, { recursive: true });
  }
}
for (const [kind, rows] of rowsByKind) report({ suite, kind, questions: rows.length, ...percentages(rows) });
