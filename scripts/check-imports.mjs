// Imports point down this list, with no cycles; only the store and the readers may load a database driver.
import { readdirSync } from "node:fs";
import { cruise } from "dependency-cruiser";

const LAYERS = [
  ["cli.ts", "cli", "mcp", "http", "compat", "hosts"],
  ["index.ts", "client"],
  ["operations"],
  ["ingest", "search", "facts", "vault", "context", "sleep", "tasks", "transfer"],
  ["runtime"],
  ["store", "sources", "providers"],
  ["text", "model"],
];

const pathOf = (names) => `^src/(${names.join("|").replaceAll(".", "\\.")})(/|$)`;
const rule = (name, from, to) => ({ name, severity: "error", from, to });
const forbidden = [
  rule("no cycles", {}, { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } }),
  ...LAYERS.slice(1).map((layer, above) =>
    rule("imports point down", { path: pathOf(layer) }, { path: pathOf(LAYERS.slice(0, above + 1).flat()) }),
  ),
  rule("SQL lives in the store", { pathNot: pathOf(["store"]) }, { path: "^src/store/sql\\.ts$" }),
  rule("readers never write", { path: pathOf(["sources"]) }, { path: pathOf(["store"]), pathNot: "/driver" }),
  rule(
    "drivers stay in the store and the readers",
    { pathNot: pathOf(["store", "sources"]) },
    { path: "node_modules/(@types/)?(@photostructure/sqlite|pg)/" },
  ),
];

const options = {
  validate: true,
  ruleSet: { forbidden },
  tsPreCompilationDeps: true,
  doNotFollow: { path: "node_modules" },
};
const { violations, totalCruised } = (await cruise(["src"], options)).output.summary;
const problems = [
  ...readdirSync("src").flatMap((name) => (LAYERS.flat().includes(name) ? [] : `src/${name} has no layer`)),
  ...violations.map(
    ({ rule, from, to, cycle }) => `${rule.name}: ${from} → ${cycle?.map(({ name }) => name).join(" → ") ?? to}`,
  ),
  ...(totalCruised > 100 ? [] : [`only ${totalCruised} modules were read`]),
];
console.log(problems.join("\n") || `Imports are in order in ${totalCruised} modules.`);
process.exitCode = problems.length > 0 ? 1 : 0;
