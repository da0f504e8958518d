// The capture hooks of this build against those of another, called in turn: FOLDER of the other build.
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { CLI, percentile, report, rounded, scratchFolder } from "./measure.ts";

const ROUNDS = 21;
const builds = [resolve(process.argv[2] ?? ".", "dist/cli.js"), CLI].map((cli) => ({ cli, HOME: scratchFolder() }));
const TELL_CPU = `data:text/javascript,process.on("exit",()=>{const u=process.cpuUsage();console.error((u.user+u.system)/1000)})`;

function cpuOf({ cli, HOME }: (typeof builds)[number], name: string): number {
  // With the spool's lock held no import starts, and what is left is what the host waits for.
  mkdirSync(join(HOME, ".haima/spool"), { recursive: true });
  writeFileSync(join(HOME, ".haima/spool/lock"), "");
  const input = JSON.stringify({ hook_event_name: name, session_id: "s", cwd: HOME, prompt: "Carry on" });
  const options = { env: { HOME }, cwd: HOME, input, encoding: "utf8" } as const;
  return Number(spawnSync(process.execPath, ["--import", TELL_CPU, cli, "hook"], options).stderr);
}

for (const name of ["Stop", "UserPromptSubmit"]) {
  const rounds = Array.from({ length: ROUNDS }, () => builds.map((build) => cpuOf(build, name)));
  const median = (at: number): number =>
    percentile(
      rounds.map((round) => round[at]!),
      0.5,
    );
  report({ name, other_cpu_ms: rounded(median(0)), cpu_ms: rounded(median(1)), ratio: rounded(median(1) / median(0)) });
}
