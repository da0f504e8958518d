// A folder imports only from those after it in this list, types included, so no two folders can form a cycle.
import { readdirSync } from "node:fs";
import { cruise } from "dependency-cruiser";

const FOLDERS = `cli.ts cli http mcp compat capture index.ts client app
  health settings tokens sync exchange backup sleep mining wake-up drift notes library search usage recap
  vault tasks agents facts links vectors memories keyword-index projects records
  hosts sources providers runtime db language text base`.split(/\s+/);

const pathOf = (names) => `^src/(${names.join("|").replaceAll(".", "\\.")})(/|$)`;
const rule = (name, from, to) => ({ name, severity: "error", from, to });
const forbidden = [
  rule("no cycles between files", {}, { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } }),
  ...FOLDERS.slice(1).map((folder, above) =>
    rule("imports point down", { path: pathOf([folder]) }, { path: pathOf(FOLDERS.slice(0, above + 1)) }),
  ),
  rule(
    "interfaces hold no SQL",
    { path: pathOf(FOLDERS.slice(0, FOLDERS.indexOf("health"))) },
    { path: "^src/db/sql" },
  ),
  rule("readers never write", { path: pathOf(["sources", "hosts"]) }, { path: pathOf(["db"]), pathNot: "/driver" }),
  rule(
    "drivers stay in db/",
    { pathNot: pathOf(["db"]) },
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
  ...readdirSync("src").flatMap((name) => (FOLDERS.includes(name) ? [] : `src/${name} is not in the list of folders`)),
  ...violations.map(
    ({ rule, from, to, cycle }) => `${rule.name}: ${from} → ${cycle?.map(({ name }) => name).join(" → ") ?? to}`,
  ),
  ...(totalCruised > 100 ? [] : [`only ${totalCruised} modules were read`]),
];
console.log(problems.join("\n") || `Imports are in order in ${totalCruised} modules.`);
process.exitCode = problems.length > 0 ? 1 : 0;
