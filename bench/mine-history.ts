// What mining a folder of Claude Code transcripts costs, beside another build of haima.
//   tsx bench/mine-history.ts FOLDER OTHER/dist/cli.js [ROUNDS]
import { execFileSync } from "node:child_process";
import { cpSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { CLI, mediansOf, report, rounded, scratchFolder } from "./measure.ts";

const [transcripts, other, rounds = "5"] = process.argv.slice(2);
if (!transcripts || !other)
  throw new Error("Give a folder of transcripts, and the cli.js of the build to compare with.");

/** A user of this build, who has the transcripts and has run it before, so that its code is compiled. */
function minerWith(cli: string): () => Record<string, number> {
  const home = scratchFolder();
  const store = join(home, ".haima", "haima.db");
  const timer = join(home, "timer.cjs");
  cpSync(transcripts!, join(home, ".claude", "projects", "p"), { recursive: true });
  writeFileSync(timer, 'process.on("exit", () => process.stdout.write("\\n" + JSON.stringify(process.cpuUsage())));');
  const mine = (): Record<string, number> => {
    for (const end of ["", "-wal", "-shm", ".made"]) rmSync(store + end, { force: true });
    const start = performance.now();
    const output = execFileSync(process.execPath, ["-r", timer, cli, "mine", "--source", "claude-code"], {
      cwd: home,
      env: { HOME: home },
      encoding: "utf8",
      stdio: "pipe",
    });
    const { user, system } = JSON.parse(output.slice(output.lastIndexOf("\n")));
    return { wall_ms: performance.now() - start, cpu_ms: (user + system) / 1000, bytes: statSync(store).size };
  };
  mine();
  return mine;
}

const miners = [minerWith(CLI), minerWith(resolve(other))];
const runs = Array.from({ length: Number(rounds) }, () => miners.map((mine) => mine()));
const [own, theirs] = [0, 1].map((at) => mediansOf(runs.map((run) => run[at]!)));
const ratios = Object.keys(own!).map((name) => [name, rounded(own![name]! / theirs![name]!)]);
report({ own, other: theirs, ratio: Object.fromEntries(ratios) });
