// Mines the sample into a throwaway store, asks it a question in each script, and shows what an agent is told unasked.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const home = mkdtempSync(join(tmpdir(), "haima-demo-"));
const QUESTIONS = [
  "为什么要换掉缓存？",
  "How often does the backup run?",
  "会議はいつ",
  "배포를 왜 미뤘나요",
  "max_retries",
];

function haima(...args) {
  console.log(`\n$ haima ${args.map((arg) => (arg.includes(" ") ? `"${arg}"` : arg)).join(" ")}`);
  execFileSync(process.execPath, ["dist/cli.js", ...args], { env: { HAIMA_HOME: home }, stdio: "inherit" });
}

try {
  haima("mine", "sample", "--project", "sample");
  for (const question of QUESTIONS) haima("search", question, "--limit", "1");
  console.log("\nWeeks later, an agent's command fails. Its host tells haima, which hands over the earlier fix.");
  const error = "ModuleNotFoundError: No module named 'pandas'";
  haima("recall", "--command", "python report.py", "--error", error, "--project", "sample");
  console.log("\nA prompt gets the sentences that bear on it.");
  haima("recall", "Why are refunds missing from the monthly sales report?", "--project", "sample");
} finally {
  rmSync(home, { recursive: true });
}
