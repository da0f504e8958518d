// Mines the sample into a throwaway store, and asks it a question in each script.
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
} finally {
  rmSync(home, { recursive: true });
}
