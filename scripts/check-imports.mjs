// Imports point down the eight folders of src/, types included, and no two concepts inside them depend on each other.
import { readdirSync } from "node:fs";
import { cruise } from "dependency-cruiser";

const LAYERS = ["interfaces", "workflows", "recall", "knowledge", "memory", "outside", "store", "base"];
const ENTRIES = /\.ts$/;

const pathOf = (names) => `^src/(${names.join("|")})/`;
const rule = (name, from, to) => ({ name, severity: "error", from, to });
const forbidden = [
  rule("no cycles between files", {}, { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } }),
  ...LAYERS.slice(1).map((layer, above) =>
    rule(
      "imports point down",
      { path: pathOf([layer]) },
      { path: [pathOf(LAYERS.slice(0, above + 1)), "^src/[^/]+$"] },
    ),
  ),
  rule("interfaces hold no SQL", { path: pathOf(["interfaces"]) }, { path: "^src/store/db/sql" }),
  rule(
    "readers never write",
    { path: pathOf(["outside/sources", "outside/hosts"]) },
    { path: pathOf(["store/db"]), pathNot: "/driver" },
  ),
  rule(
    "drivers stay in store/db/",
    { pathNot: pathOf(["store/db"]) },
    { path: "node_modules/(@types/)?(@photostructure/sqlite|pg)/" },
  ),
];

const conceptOf = (path) => /^src\/([^/]+\/[^/]+)\//.exec(path)?.[1];

/** The concepts that reach themselves through others, each with the way round. */
function cyclesOfConcepts(modules) {
  const uses = new Map();
  for (const { source, dependencies } of modules) {
    const from = conceptOf(source);
    const others = dependencies.map(({ resolved }) => conceptOf(resolved)).filter((to) => to && to !== from);
    if (from) uses.set(from, new Set([...(uses.get(from) ?? []), ...others]));
  }
  const cleared = new Set();
  const visit = (concept, way) => {
    if (way.includes(concept)) return [[...way.slice(way.indexOf(concept)), concept].join(" → ")];
    if (cleared.has(concept)) return [];
    cleared.add(concept);
    return [...(uses.get(concept) ?? [])].flatMap((next) => visit(next, [...way, concept]));
  };
  return [...uses.keys()].flatMap((concept) => visit(concept, []));
}

const options = {
  validate: true,
  ruleSet: { forbidden },
  tsPreCompilationDeps: true,
  doNotFollow: { path: "node_modules" },
};
const { modules, summary } = (await cruise(["src"], options)).output;
const problems = [
  ...readdirSync("src").flatMap((name) =>
    LAYERS.includes(name) || ENTRIES.test(name) ? [] : `src/${name} is not one of the eight folders`,
  ),
  ...summary.violations.map(
    ({ rule, from, to, cycle }) => `${rule.name}: ${from} → ${cycle?.map(({ name }) => name).join(" → ") ?? to}`,
  ),
  ...cyclesOfConcepts(modules).map((cycle) => `no cycles between concepts: ${cycle}`),
  ...(summary.totalCruised > 100 ? [] : [`only ${summary.totalCruised} modules were read`]),
];
console.log(problems.join("\n") || `Imports are in order in ${summary.totalCruised} modules.`);
process.exitCode = problems.length > 0 ? 1 : 0;
