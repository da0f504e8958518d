import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { EVERYDAY } from "../../../src/interfaces/cli/help.ts";
import { createProgram } from "../../../src/interfaces/cli/program.ts";
import { ALL_TARGETS } from "../../../src/interfaces/cli/targets.ts";
import { refusalsOf } from "../../support/command-line.ts";
import { CLI, haima } from "../../support/processes.ts";
import { freshEnvironment } from "../../support/store.ts";

const PATHS = ALL_TARGETS.flatMap(({ described }) => (described.commands ?? []).map(({ path }) => path));

describe("help", () => {
  it("fits one screen, and lists the rest on request", async () => {
    const env = freshEnvironment();
    const lines = (await haima(env, ["--help"])).stdout.trimEnd().split("\n");
    expect(lines.length).toBeLessThanOrEqual(45);
    expect(lines.filter((line) => line.length > 80)).toEqual([]);
    expect(lines.filter((line) => line.startsWith("  haima "))).toHaveLength(3);
    expect(PATHS).toEqual(expect.arrayContaining(Object.values(EVERYDAY).flatMap(Object.keys)));
    const all = (await haima(env, ["help", "--all"])).stdout;
    expect(PATHS.filter((path) => !all.includes(`\n  ${path.split(" ")[0]} `))).toEqual([]);
  });

  it("shows for each command an example that the command accepts", async () => {
    const program = createProgram(ALL_TARGETS, async () => undefined);
    const examples = PATHS.map((path) => {
      let help = "";
      const command = path.split(" ").reduce((parent, name) => parent.commands.find((c) => c.name() === name), program);
      command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
      return /\nExample:\n {2}haima ([^>\n]*)/.exec(help)[1];
    });
    expect(examples.filter((example, at) => !example.startsWith(PATHS[at]))).toEqual([]);
    expect(await refusalsOf(examples)).toEqual([]);
  });
});

it.skipIf(process.platform === "win32")("completes commands, flags and values in bash", () => {
  const script = `haima() { "$NODE" "$CLI" "$@"; }
    eval "$(haima completion bash)"
    tab() { COMP_WORDS=(haima "$@"); COMP_CWORD=$#; _haima; echo "\${COMPREPLY[*]}"; }
    tab sea; tab kg ne; tab search --si; tab search --kind di; tab mine ""`;
  const env = { ...freshEnvironment(), NODE: process.execPath, CLI };
  const { stdout } = spawnSync("bash", ["-c", script], { env, encoding: "utf8" });
  expect(stdout).toBe("search\nneighbours\n--since\ndiary\n\n");
});

it("says what is stored and what to do next when it is given no command", async () => {
  const env = freshEnvironment();
  expect(await haima(env, [])).toMatchObject({ code: 0, stdout: expect.stringMatching(/nothing yet.*haima setup/s) });
  expect(existsSync(env.HAIMA_HOME)).toBe(false);
  await haima(env, ["remember", "We deploy on Tuesdays", "--project", "shop"]);
  expect((await haima(env, [])).stdout).toMatch(/holds 1 memory in 1 project\.\nNext: `haima setup`/);
});
