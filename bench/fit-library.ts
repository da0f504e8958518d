// Fits what is worth keeping, and tests each developer on weights from the others: PATH… [--write]
import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { chanceOf } from "../src/workflows/sleep/features.ts";
import { HELD, SURE } from "../src/workflows/sleep/statements.ts";
import { developersIn, fitWeights } from "./library-fitting.ts";
import { report } from "./measure.ts";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { write: { type: "boolean" } } });
const developers = developersIn(positionals);

// These count messages by their best sentence, before the gate. `library` measures what reaches wake-up.
for (const developer of developers) {
  const weights = fitWeights(developers.filter((other) => other !== developer));
  const count = (least: number, worth: number): number =>
    developer.messages.filter(
      (one) => one.worth === worth && one.candidates.some(({ features }) => chanceOf(features, weights) >= least),
    ).length;
  const wanted = developer.haystack.keep!.length;
  report({
    left_out: developer.haystack.id,
    right: count(SURE, 1),
    wrong: count(SURE, 0),
    found: count(HELD, 1),
    wanted,
  });
}

const weights = fitWeights(developers);
report({ weights });
if (values.write) {
  const lines = Object.entries(weights).map(([name, weight]) => `  ${name}: ${weight || 0},\n`);
  writeFileSync(
    new URL("../src/workflows/sleep/weights.ts", import.meta.url),
    `// Written by \`npm run bench -- fit-library\`.\nimport type { Features } from "./features.ts";\n\nexport const WEIGHTS: Features = {\n${lines.join("")}};\n`,
  );
}
