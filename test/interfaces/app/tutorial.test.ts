import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { CLI } from "../../support/processes.ts";
import { freshEnvironment } from "../../support/store.ts";

it.skipIf(process.platform === "win32")("prints what the tutorial says that it prints", () => {
  const page = readFileSync(new URL("../../../docs/tutorial.md", import.meta.url), "utf8");
  const steps = [...page.matchAll(/```sh\n([^`]+)```\n\n```text\n([^`]+)\n```/g)];
  expect(steps).toHaveLength(page.split("```sh").length - 1);
  const script = [
    'set -e; haima() { "$NODE" "$CLI" "$@"; }',
    ...steps.map(([, commands]) => `${commands}echo @@@`),
  ].join("\n");
  const env = { ...freshEnvironment(), NODE: process.execPath, CLI };
  const { status, stdout, stderr } = spawnSync("bash", ["-c", script], { env, cwd: env.HOME, encoding: "utf8" });
  expect(status, stderr).toBe(0);
  for (const [at, printed] of stdout.split("@@@").slice(0, -1).entries()) expect(printed).toContain(steps[at][2]);
});
