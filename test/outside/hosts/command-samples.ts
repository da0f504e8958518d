import { claudeLine, codexLine, dshEvent, dshHeader } from "../sources/history-samples.ts";

const at = (n) => new Date(Date.UTC(2026, 8, 1, 1, n)).toISOString();

/**
 * For each host that keeps a log of lines: a prompt, then each `{ command, output, exit }` as that host writes it, with
 * `{ edit }` for a changed file, and then a reply.
 */
export const LOGS = {
  "claude-code": (runs, extra = {}) => [
    claudeLine(0, "user", "Fire the kiln", extra),
    ...runs.flatMap(({ command, description, output, exit, edit, todos }, n) => {
      const [name, input] = edit
        ? ["Edit", { file_path: edit }]
        : todos
          ? ["TodoWrite", { todos }]
          : ["Bash", { command, description }];
      const content = exit ? `Exit code ${exit}\n${output}` : output;
      return [
        claudeLine(2 * n + 1, "assistant", [{ type: "tool_use", id: `c${n}`, name, input }], extra),
        claudeLine(
          2 * n + 2,
          "user",
          [{ type: "tool_result", tool_use_id: `c${n}`, content, is_error: Boolean(exit) }],
          extra,
        ),
      ];
    }),
    claudeLine(50, "assistant", "It is lit.", extra),
  ],
  codex: (runs) => [
    codexLine(0, "session_meta", { id: "s1", cwd: "/p" }),
    codexLine(0, "event_msg", { type: "user_message", message: "Fire the kiln" }),
    ...runs.flatMap(({ command, output, exit = 0, edit }, n) => [
      codexLine(n + 1, "response_item", {
        call_id: `c${n}`,
        ...(edit
          ? { type: "custom_tool_call", name: "apply_patch", input: `*** Begin Patch\n*** Update File: ${edit}\n` }
          : { type: "function_call", name: "exec_command", arguments: JSON.stringify({ cmd: command }) }),
      }),
      codexLine(n + 1, "response_item", {
        type: "function_call_output",
        call_id: `c${n}`,
        output: `Wall time: 1 seconds\nProcess exited with code ${exit}\nOutput:\n${output}`,
      }),
    ]),
    codexLine(50, "event_msg", { type: "agent_message", message: "It is lit." }),
  ],
  gemini: (runs) => [
    { sessionId: "s1", projectHash: "ab", startTime: at(0) },
    { id: "u", timestamp: at(0), type: "user", content: "Fire the kiln" },
    ...runs.map(({ command, output, exit, edit }, n) => ({
      id: `m${n}`,
      timestamp: at(n + 1),
      type: "gemini",
      content: "",
      toolCalls: [
        {
          id: `c${n}`,
          ...(edit ? { name: "replace", args: { file_path: edit } } : { name: "run_shell_command", args: { command } }),
          status: "success",
          result: [
            { functionResponse: { response: { output: `Output: ${output}${exit ? `\nExit Code: ${exit}` : ""}` } } },
          ],
        },
      ],
    })),
    { id: "a", timestamp: at(50), type: "gemini", content: "It is lit." },
  ],
  qwen: (runs) =>
    [
      ["user", { text: "Fire the kiln" }],
      ...runs.flatMap(({ command, output, exit = 0, edit }, n) => {
        const call = edit
          ? { name: "edit", args: { file_path: edit } }
          : { name: "run_shell_command", args: { command } };
        const text = `Command: ${command}\nDirectory: (root)\nOutput: ${output}\nError: (none)\nExit Code: ${exit}`;
        return [
          ["assistant", { functionCall: { id: `c${n}`, ...call } }],
          ["tool_result", { functionResponse: { id: `c${n}`, response: { [exit ? "error" : "output"]: text } } }],
        ];
      }),
      ["assistant", { text: "It is lit." }],
    ].map(([type, part], n) => ({
      uuid: `u${n}`,
      sessionId: "s1",
      timestamp: at(n),
      type,
      message: { parts: [part] },
    })),
  copilot: (runs) =>
    [
      ["session.start", { sessionId: "s1" }],
      ["user.message", { content: "Fire the kiln" }],
      ...runs.flatMap(({ command, output, exit = 0, edit }, n) => {
        const call = edit ? { name: "edit", arguments: { path: edit } } : { name: "bash", arguments: { command } };
        const content = `${output}\n<shellId: 0 completed with exit code ${exit}>`;
        return [
          ["assistant.message", { toolRequests: [{ toolCallId: `c${n}`, ...call }] }],
          ["tool.execution_complete", { toolCallId: `c${n}`, success: true, result: { content } }],
        ];
      }),
      ["assistant.message", { content: "It is lit." }],
    ].map(([type, data], n) => ({ type, data, id: `e${n}`, timestamp: at(n) })),
  openclaw: (runs) => [
    { type: "session", version: 3, id: "s1", timestamp: at(0), cwd: "/p" },
    ...[
      { role: "user", content: "Fire the kiln" },
      ...runs.flatMap(({ command, output, exit = 0, edit }, n) => {
        const call = edit ? { name: "edit", arguments: { path: edit } } : { name: "exec", arguments: { command } };
        return [
          { role: "assistant", content: [{ type: "toolCall", id: `c${n}`, ...call }] },
          { role: "toolResult", toolCallId: `c${n}`, content: output, details: { exitCode: exit }, isError: false },
        ];
      }),
      { role: "assistant", content: "It is lit." },
    ].map((message, n) => ({ type: "message", id: `e${n}`, timestamp: at(n), message })),
  ],
  dsh: (runs) => [
    dshHeader,
    dshEvent(0, "user", "Fire the kiln"),
    ...runs.flatMap(({ command, output, exit, edit }, n) => [
      {
        type: "tool/call",
        data: {
          callId: `c${n}`,
          ...(edit ? { name: "edit", arguments: { path: edit } } : { name: "bash", arguments: { command } }),
        },
      },
      {
        type: "tool/result",
        data: { callId: `c${n}`, message: { content: `${output}${exit ? `\n[exit code: ${exit}]` : ""}` } },
      },
    ]),
    dshEvent(50, "assistant", "It is lit."),
  ],
};
