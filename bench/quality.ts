// Retrieval quality on suites: PATH… [--mode keyword] [--also] [--every N] [--floors FILE]
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { report, scratchFolder } from "./measure.ts";
import { mine, startMcp } from "./product.ts";
import { type Figures, percentages, scorerFor } from "./scoring.ts";
import { readSuite, suitePaths, writeHaystack } from "./suites.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    mode: { type: "string", default: "keyword" },
    every: { type: "string", default: "1" },
    also: { type: "boolean", default: false },
    floors: { type: "string" },
  },
});
if (positionals.length === 0) throw new Error("Name a suite, or a folder of suites.");
const floors: Record<string, Figures> = values.floors ? JSON.parse(readFileSync(values.floors, "utf8")) : {};
const scratch = scratchFolder();

for (const path of suitePaths(positionals)) {
  const { name, haystacks } = readSuite(path);
  const rows: Figures[] = [];
  for (const [index, haystack] of haystacks.entries()) {
    const root = join(scratch, `${name}-${index}`);
    const env = { ...process.env, HOME: root, HAIMA_HOME: join(root, "home"), TZ: "UTC" };
    writeHaystack(haystack, join(root, "files"));
    mine(join(root, "files"), ["--project", "suite"], env);
    const server = await startMcp(env);
    const score = scorerFor(haystack);
    for (const question of haystack.queries.filter((_, at) => at % Number(values.every) === 0)) {
      rows.push(
        score(
          question,
          await server.search({
            query: question.text,
            also: values.also ? question.also : undefined,
            mode: values.mode,
            limit: 50,
            budget: 20_000,
          }),
        ),
      );
    }
    await server.close();
  }
  const figures = percentages(rows);
  const below = Object.entries(floors[name] ?? {}).filter(([figure, floor]) => !(figures[figure]! >= floor));
  report({
    suite: name,
    questions: rows.length,
    ...figures,
    ...(below.length > 0 && { below: Object.fromEntries(below) }),
  });
  if (below.length > 0) process.exitCode = 1;
}
