import { describe, expect, it } from "vitest";
import { judgeRun } from "../../../src/outside/sources/command-outcome.ts";
import { withoutFileContent } from "../../../src/outside/sources/shell.ts";
import { partsOfStep, stepText } from "../../../src/outside/sources/step-text.ts";

const WHY = "error: no kiln named west";

describe("whether a command failed", () => {
  it.each([
    ["Claude Code", `Exit code 2\n${WHY}`],
    [
      "Codex",
      `Chunk ID: a1\nWall time: 0.1 seconds\nProcess exited with code 2\nOriginal token count: 9\nOutput:\n${WHY}\n`,
    ],
    ["an older Codex", `Exit code: 2\nWall time: 0 seconds\nOutput:\n${WHY}`],
    ["Gemini CLI", `<untrusted_context>\nOutput: ${WHY}\nExit Code: 2\nProcess Group PGID: 77\n</untrusted_context>`],
    ["Qwen Code", `Command: kiln fire\nDirectory: (root)\nOutput: ${WHY}\nError: (none)\nExit Code: 2\nSignal: (none)`],
    ["Copilot CLI", `${WHY}\n<shellId: 2 completed with exit code 2>`],
    ["OpenClaw", `${WHY}\n\n(Command exited with code 2)`],
    [
      "a result that holds haima's words",
      `Exit code 2\n${WHY}\n<system-reminder>\n<haima>Try east</haima>\n</system-reminder>`,
    ],
    [
      "the same, escaped",
      `Output: ${WHY}\nExit Code: 2\n\n<hook_context>&lt;haima&gt;Try east&lt;/haima&gt;</hook_context>`,
    ],
    ["a coloured terminal", `Exit code 2\nfiring 1%\r\u001b[31m${WHY}\u001b[0m\r\n`],
  ])("is read from the exit code as %s writes it", (_, output) => {
    expect(judgeRun({ command: "kiln fire", output })).toEqual({ outcome: "failed", exit: 2, error: WHY });
  });

  const logged = `error: the door is open\n${"glazing\n".repeat(30)}`;
  it.each([
    ["grep -rn glaze src", "Exit code 1", "worked"],
    ["cd src && git log | rg glaze", "Exit code 1", "worked"],
    ["diff a b", "Exit code 1\n< error: old\n> new", "worked"],
    ["[ -f lock ]", "Exit code 1", "worked"],
    ["grep glaze nowhere", "Exit code 2\ngrep: nowhere: No such file or directory", "failed"],
    ["make && grep ok out", "Exit code 1\nmake: *** [all] Error 1", "failed"],
    ["kiln fire && grep ok out", "Exit code 1\ntoo cold", "unknown"],
    ["npm test 2>&1 | tail -5", "Tests: 2 failed, 8 passed", "failed"],
    ["pytest -q | tail -1", "===== 1 failed, 3 passed in 0.2s =====", "failed"],
    ["cargo build 2>&1 | head", "error[E0425]: cannot find value `x`", "failed"],
    ["kiln fire | tee log", WHY, "failed"],
    ["kiln fire; echo done", "bash: kiln: command not found\ndone", "failed"],
    ["cat -A x | head", "cat: illegal option -- A", "failed"],
    ["npm test || true", "FAIL src/a.test.ts", "failed"],
    ["npm test | tail", "Error: the door is open\n ✓ says that the build failed\n 9 passed", "worked"],
    ["npm test | head -31", logged, "unknown"],
    ["npm run lint | tail", "Found 0 errors.", "worked"],
    ["cat build.log | tail", `${WHY}\nFAIL all`, "worked"],
    ["git diff | head", "+  throw new Error('x')\nFAIL", "worked"],
    ["docker logs api 2>&1 | tail", "Error: refused", "worked"],
    ["find / -name x | head", "find: /root: Permission denied", "worked"],
    ["ls lock || echo none", "ls: lock: No such file or directory\nnone", "worked"],
    ["git commit -m 'a | b'", "[main 1a2b3c4] error: a | b", "worked"],
    ["kiln fire", "Exit code 130", "unknown"],
    ["kiln fire", "Command running in background with ID: b1", "unknown"],
    ["kiln fire", "aborted by user after 2.1s", "unknown"],
  ])("takes `%s` with %j as %s", (command, output, outcome) => {
    expect(judgeRun({ command, output }).outcome).toBe(outcome);
  });

  it.each([
    "The user doesn't want to proceed with this tool use.",
    "<tool_use_error>Sibling tool call errored</tool_use_error>",
    "Permission to use Bash with command rm x has been denied.",
    "exec command rejected by user",
    "Error: The user rejected permission to use this specific tool call.",
    "[Operation Cancelled] Reason: User denied execution.",
  ])("is no failure after %j", (output) => {
    expect(judgeRun({ command: "rm x", output, failed: true })).toEqual({ outcome: "refused" });
  });

  it("believes an exit code over a printed one, and gives a hook's reason", () => {
    expect(judgeRun({ command: "./report", output: "Exit code 3", exit: 0 })).toEqual({ outcome: "worked" });
    const output = "PreToolUse:Bash hook error: [guard.sh]: stash is not allowed";
    expect(judgeRun({ command: "git stash", output, failed: true })).toEqual({
      outcome: "refused",
      error: "stash is not allowed",
    });
  });
});

describe("the lines of a failure", () => {
  const chatter = (count) => Array.from({ length: count }, (_, n) => `warming shelf ${n}\n`).join("");

  it.each([300, 300_000])("are found in the middle of %i others, with each cut marked", (count) => {
    const { error } = judgeRun({ command: "kiln fire", output: `${chatter(count)}${WHY}\n${chatter(count)}`, exit: 1 });
    expect(error).toContain(WHY);
    expect(error).toContain("[…]");
    expect(error.length).toBeLessThan(1_200);
  });

  it("name each of a linter's rules before any twice", () => {
    const rules = [...Array(30).fill("soot"), "cracks", ...Array(30).fill("soot")];
    const output = rules.map((rule, n) => `kiln/flue.go:${n}:1: something is amiss here (${rule})`).join("\n");
    expect(judgeRun({ command: "lint", output, exit: 1 }).error).toContain("(cracks)");
  });

  it("leave out what tests logged before they all passed", () => {
    const output = `error: job 3 failed\n 9 pass\n 0 fail\n${WHY}`;
    expect(judgeRun({ command: "git commit", output, exit: 1 }).error).toBe(`[…]\n${WHY}`);
    expect(judgeRun({ command: "git commit", output: output.replace("0 fail", "1 fail"), exit: 1 }).error).toContain(
      "job 3",
    );
  });

  it.each(["cat notes.txt gone.txt", "cat notes.txt && kiln fire", "sed -n 1,9p notes.txt; cat gone.txt"])(
    "hold nothing of the file that `%s` printed",
    (command) => {
      const output = "the safe is behind the clock\ncat: gone.txt: No such file or directory";
      expect(judgeRun({ command, output, exit: 1 }).error).toBe("[…]\ncat: gone.txt: No such file or directory");
    },
  );
});

describe("a stored command", () => {
  it.each([
    ["cat > a.txt <<'EOF'\nclay\nEOF\nwc a.txt", "cat > a.txt <<'EOF'\n[…]\nEOF\nwc a.txt"],
    ["cat <<-END >> a.txt\n\tclay\n\tEND", "cat <<-END >> a.txt\n[…]\n\tEND"],
    ['cat << "E" | sudo tee /etc/a\nclay', 'cat << "E" | sudo tee /etc/a\n[…]'],
    ["git apply <<P\n+clay\nP", "git apply <<P\n[…]\nP"],
    ["python3 - <<P\nopen('a','w').write('clay')\nP", "python3 - <<P\n[…]\nP"],
    ["printf 'clay\\nsand\\n' > a.txt", "printf '[…]' > a.txt"],
    ['echo "clay\nsand" | tee a.txt', 'echo "[…]" | tee a.txt'],
    ["@'\nclay\n'@ | Set-Content a.txt", "[…] | Set-Content a.txt"],
  ])("loses the file in %j", (command, kept) => {
    expect(withoutFileContent(command)).toBe(kept);
  });

  it.each([
    "git commit -m \"$(cat <<'EOF'\nFire > glaze\nEOF\n)\" > /dev/null",
    "psql <<SQL 2>&1\nselect 1\nSQL",
    "echo 'dist' >> .gitignore",
    "echo $((1 << 4))\nls",
  ])("keeps all of %j", (command) => {
    expect(withoutFileContent(command)).toBe(command);
  });

  it("is read back as it was written, whatever its lines look like", () => {
    let seed = 7;
    const pick = (items) => {
      seed = (seed * 48_271) % 2_147_483_647;
      return items[seed % items.length];
    };
    const text = () =>
      Array.from({ length: 3 }, () => pick(["ls", "# a", "$ b", "✗ failed", "✓ committed x", "釉"])).join("\n");
    for (let n = 0; n < 300; n++) {
      const [command, error, description] = [`x ${text()}`, text(), pick([undefined, "Fire it"])];
      const failure = pick([{}, { error }, { error, exit: 3 }]);
      const parts = partsOfStep(
        stepText({ command, description, outcome: failure.error ? "failed" : "worked", ...failure }),
      );
      expect({ ...parts, command: parts.command.replaceAll("\n ", "\n") }).toEqual({
        command,
        description,
        ...failure,
      });
    }
  });
});
