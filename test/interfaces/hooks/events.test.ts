import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { printed } from "../../../src/interfaces/hooks/answer.ts";
import { eventOf } from "../../../src/interfaces/hooks/event.ts";
import { fitted } from "../../../src/interfaces/hooks/injection.ts";
import { folder, jsonLines } from "../../support/folders.ts";

const command = "make report";
const ERROR = "error: the ledger is locked";
const call = (hook_event_name, more) => ({ hook_event_name, tool_input: { command }, ...more });

function rollout(output, exit_code) {
  const ended = (id, code) => ({
    type: "event_msg",
    payload: {
      type: "item_completed",
      item: { type: "CommandExecution", id, aggregated_output: output, exit_code: code },
    },
  });
  return join(folder({ "rollout-1.jsonl": jsonLines(ended("c1", exit_code), ended("c2", 7)) }), "rollout-1.jsonl");
}

/** How each host that has hooks tells of a command that ended with this output and exit code. */
const ENDINGS = {
  "claude-code": (output, exit) =>
    exit
      ? call("PostToolUseFailure", { error: `Exit code ${exit}\n${output}`, is_interrupt: "false" })
      : call("PostToolUse", { tool_response: { stdout: output, stderr: "", interrupted: "false" } }),
  codex: (output, exit) =>
    call("PostToolUse", { tool_response: output, tool_use_id: "c1", transcript_path: rollout(output, exit) }),
  gemini: (output, exit) =>
    call("AfterTool", { tool_response: { llmContent: `Output: ${output}${exit ? `\nExit Code: ${exit}` : ""}` } }),
  qwen(output, exit) {
    const text = `Command: ${command}\nDirectory: (root)\nOutput: ${output}\nError: (none)\nExit Code: ${exit}`;
    return exit
      ? call("PostToolUseFailure", { error: text })
      : call("PostToolUse", { tool_response: { llmContent: text } });
  },
  copilot: (output, exit) => ({
    hook_event_name: "postToolUse",
    toolArgs: JSON.stringify({ command }),
    toolResult: { textResultForLlm: `${output}\n<shellId: 2 completed with exit code ${exit}>` },
  }),
  cursor: (output, exitCode) => call("postToolUse", { tool_output: JSON.stringify({ exitCode, stdout: output }) }),
};

const occasionOf = (host, sent) => eventOf(sent, { host }, {}).occasion;

describe.each(Object.entries(ENDINGS))("a command in %s", (host, ended) => {
  it("is an occasion for recall when it fails, and not when it works, whatever it printed", () => {
    expect(occasionOf(host, ended(ERROR, 2))).toEqual({ command, error: ERROR });
    expect(occasionOf(host, ended(ERROR, 0))).toBeUndefined();
  });

  it("is one when a pipe hid its failure", () => {
    const piped = JSON.parse(
      JSON.stringify(ended("bash: make: command not found", 0)).replaceAll(command, "make | tail"),
    );
    expect(occasionOf(host, piped)).toMatchObject({ command: "make | tail" });
  });
});

it("judges a command of Codex by its output when the rollout does not have its end", () => {
  const ended = (tool_response) => call("PostToolUse", { tool_response, tool_use_id: "c1", transcript_path: null });
  expect(occasionOf("codex", ended("bash: make: command not found"))).toMatchObject({ command });
  expect(occasionOf("codex", ended("Built 3 pages"))).toBeUndefined();
});

it.each([
  ["claude-code", call("PostToolUseFailure", { error: ERROR, is_interrupt: "true" })],
  ["cursor", call("postToolUseFailure", { error_message: ERROR, failure_type: "permission_denied" })],
  ["claude-code", { hook_event_name: "UserPromptSubmit", prompt: "[haima internal]\nDistil this" }],
])("has nothing to say in %s to %j", (host, sent) => {
  expect(occasionOf(host, sent)).toBeUndefined();
});

it("shows the user a line where the host can", () => {
  const linesOf = (host, name) =>
    printed(eventOf({ hook_event_name: name }, { host }, {}), { context: "told", notice: "one line" })
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  expect(linesOf("gemini", "AfterTool")).toEqual([
    { hookSpecificOutput: { hookEventName: "AfterTool", additionalContext: "told" }, systemMessage: "one line" },
  ]);
  expect(linesOf("copilot", "userPromptSubmitted")).toEqual([
    { type: "progress", message: "one line" },
    { additionalContext: "told" },
  ]);
  expect(linesOf("cursor", "postToolUseFailure")).toEqual([{ additional_context: "told" }]);
});

it("reads the folders of Cursor on Windows, also when it runs Claude Code's hooks", () => {
  const sent = { hook_event_name: "stop", workspace_roots: ["/c:/Users/小美/api", "/D%3A/web", "/home/c:"] };
  for (const host of ["cursor", "claude-code"])
    expect(eventOf(sent, { host }, {}).entry.folders).toEqual(["c:/Users/小美/api", "D:/web", "/home/c:"]);
});

it("cuts a long wake-up by whole lines, and keeps its frame and what follows", () => {
  const text = fitted([`<haima>\n${"> 很長的一行\n".repeat(2000)}</haima>`, "<haima>\n> recalled\n</haima>"]);
  expect(Buffer.byteLength(text)).toBeLessThan(9000);
  expect(text).toMatch(/^<haima>\n(?:> 很長的一行\n){400,}<\/haima>\n<haima>\n> recalled\n<\/haima>$/);
});
