import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { jsonLines } from "../../support/folders.ts";
import { claudeLine, codexLine, dshEvent, dshHeader, opencodeDatabase, zstdFrame } from "../sources/history-samples.ts";

const timestamp = "2026-11-01T02:00:00.000Z";
const escaped = (text) => text.replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const log = (name, lines) => (user, turn) => {
  user.write({ [name]: jsonLines(...lines(turn)) });
};
const COMMON = {
  event: (isStart, cwd) => [{ hook_event_name: isStart ? "SessionStart" : "Stop", session_id: "s1", cwd }],
  context: (reply) => reply.hookSpecificOutput.additionalContext,
};
const PLUGIN = {
  event: (isStart, cwd) => [...COMMON.event(isStart, cwd), "--stay"],
  context: (reply) => reply.context,
};

const COMMIT = { command: "git commit -am 'Slow the pump'", output: "[main 1a2b3c4] Slow the pump" };

/**
 * For each host: how it logs one turn in `cwd` with the `injected` text, how it announces a start and a turn's end, and
 * where it looks for our answer. Those with `works` also edit pump.ts and make COMMIT.
 */
export const SAMPLES = {
  "claude-code": {
    ...COMMON,
    write: log(".claude/projects/-work/s1.jsonl", ({ cwd, asked, answered, injected }) => [
      claudeLine(1, "user", "", { cwd, message: { content: `${injected}\n${asked}` } }),
      claudeLine(2, "assistant", "", { cwd, message: { id: "m2", content: answered } }),
    ]),
  },
  codex: {
    ...COMMON,
    write: log(".codex/sessions/2026/09/01/rollout-x-s1.jsonl", ({ cwd, asked, answered, injected }) => [
      codexLine(0, "session_meta", { id: "s1", cwd }),
      codexLine(1, "event_msg", { type: "user_message", message: `${injected}\n${asked}` }),
      codexLine(2, "event_msg", { type: "agent_message", message: answered }),
    ]),
  },
  dsh: {
    ...PLUGIN,
    write: log(".dsh/sessions/work/s1/session.jsonl", ({ cwd, asked, answered, injected }) => [
      { ...dshHeader, id: "s1", cwd },
      dshEvent(1, "user", `${injected}\n${asked}`),
      dshEvent(2, "assistant", answered),
    ]),
  },
  opencode: {
    ...PLUGIN,
    write(user, { cwd, asked, answered, injected }) {
      const path = user.path(".local/share/opencode/opencode.db");
      mkdirSync(dirname(path), { recursive: true });
      const host = opencodeDatabase(path, 1);
      host.session("s1");
      host.message("s1", 1, "user", `${injected}\n${asked}`);
      host.message("s1", 2, "assistant", answered);
      host.close();
      const database = new DatabaseSync(path);
      database.prepare("update session set directory = ?").run(cwd);
      database.close();
    },
  },
  gemini: {
    ...COMMON,
    event: (isStart, cwd) => [
      {
        hook_event_name: isStart ? "SessionStart" : "AfterAgent",
        session_id: "s1",
        cwd,
        transcript_path: `${cwd}/../.gemini/tmp/work/chats/session-1-s1.jsonl`,
      },
    ],
    works: true,
    write(user, { cwd, asked, answered, injected }) {
      const call = (id, name, args, output) => ({
        id,
        name,
        args,
        status: "success",
        result: [{ functionResponse: { response: { output } } }],
      });
      const calls = [
        call("c1", "replace", { file_path: "pump.ts" }),
        call("c2", "run_shell_command", COMMIT, COMMIT.output),
      ];
      const reply = { id: "m2", timestamp, type: "gemini", content: answered, thoughts: [{ description: "thinking" }] };
      user.write({
        ".gemini/tmp/work/.project_root": cwd,
        ".gemini/tmp/work/chats/session-1-s1.jsonl": jsonLines(
          { sessionId: "s1", projectHash: "ca0d", startTime: timestamp, kind: "main" },
          { id: "m0", timestamp, type: "user", content: [{ text: "<session_context>\nToday\n</session_context>" }] },
          {
            id: "m1",
            timestamp,
            type: "user",
            content: [{ text: `<hook_context>${escaped(injected)}</hook_context>\n\n${asked}` }],
          },
          reply,
          { ...reply, toolCalls: calls },
          { ...reply, toolCalls: calls },
          { id: "m3", timestamp, type: "user", content: [{ functionResponse: { response: { output: "done" } } }] },
        ),
      });
    },
  },
  qwen: {
    ...COMMON,
    works: true,
    write: log(".qwen/projects/-work/chats/s1.jsonl", ({ cwd, asked, answered, injected }) =>
      [
        ["user", [{ text: asked }, { text: escaped(injected) }], { provenance: "real_user" }],
        ["user", [{ text: "A job has ended" }], { subtype: "notification" }],
        [
          "assistant",
          [
            { text: "thinking", thought: true },
            { text: answered },
            { functionCall: { id: "c1", name: "edit", args: { file_path: `${cwd}/pump.ts` } } },
            { functionCall: { id: "c2", name: "run_shell_command", args: COMMIT } },
          ],
        ],
        ["tool_result", [{ functionResponse: { id: "c2", response: { output: COMMIT.output } } }]],
      ].map(([type, parts, more], n) => ({
        uuid: `u${n}`,
        parentUuid: null,
        sessionId: "s1",
        timestamp,
        cwd,
        type,
        message: { parts },
        ...more,
      })),
    ),
  },
  copilot: {
    event: (isStart, cwd) => [{ sessionId: "s1", cwd }, "--event", isStart ? "sessionStart" : "agentStop"],
    context: (reply) => reply.additionalContext,
    works: true,
    write: log(".copilot/session-state/s1/events.jsonl", ({ cwd, asked, answered, injected }) =>
      [
        ["session.start", { sessionId: "s1", context: { cwd } }],
        ["system.message", { content: "You are" }],
        ["user.message", { content: asked, transformedContent: `${asked}\n${injected}` }],
        ["user.message", { content: "A skill's text", source: "skill-pdf" }],
        [
          "assistant.message",
          {
            content: answered,
            toolRequests: [
              { toolCallId: "c1", name: "edit", arguments: { path: "pump.ts" } },
              { toolCallId: "c2", name: "bash", arguments: COMMIT },
            ],
          },
        ],
        ["tool.execution_complete", { toolCallId: "c2", success: true, result: { content: COMMIT.output } }],
      ].map(([type, data], n) => ({ type, data, id: `e${n}`, timestamp })),
    ),
  },
  cursor: {
    event: (isStart, cwd) => [
      {
        hook_event_name: isStart ? "sessionStart" : "stop",
        conversation_id: "s1",
        workspace_roots: [cwd],
        transcript_path: null,
      },
    ],
    context: (reply) => reply.additional_context,
    write(user, { cwd, asked, answered, injected }) {
      const said = (role, text) => ({ role, message: { content: [{ type: "text", text }] } });
      user.write({
        [`.cursor/projects/${cwd.replace(/[^a-z\d]+/gi, "-").slice(1)}/agent-transcripts/s1/s1.jsonl`]: jsonLines(
          said(
            "user",
            `${injected}\n<timestamp>Sunday, Nov 1, 2026, 10:00 AM (UTC+8)</timestamp>\n<user_query>\n${asked}\n</user_query>`,
          ),
          said("assistant", answered),
          { type: "turn_ended", status: "success" },
        ),
      });
    },
  },
  openclaw: {
    ...PLUGIN,
    works: true,
    write(user, { cwd, asked, answered, injected }) {
      const path = user.path(".openclaw/agents/main/agent/openclaw-agent.sqlite");
      mkdirSync(dirname(path), { recursive: true });
      const database = new DatabaseSync(path);
      database.exec(`create table session_windows (session_id, spawned_by, created_at);
        create table transcript_events (session_id, seq, event_json, event_zstd, created_at);
        create table auth_profile_store (store_json);
        insert into session_windows values ('s1', null, 1)`);
      const calls = [
        { type: "toolCall", id: "c1", name: "edit", arguments: { path: "pump.ts" } },
        { type: "toolCall", id: "c2", name: "exec", arguments: COMMIT },
      ];
      const messages = [
        { role: "user", content: "A job has ended", provenance: { kind: "internal_system" } },
        { role: "user", content: `${injected}\n[Sun 2026-11-01 02:00 UTC] ${asked}` },
        { role: "assistant", content: [{ type: "text", text: answered }, ...calls] },
        { role: "toolResult", toolCallId: "c2", content: [{ type: "text", text: COMMIT.output }] },
      ].map((message, n) => ({ type: "message", id: `e${n}`, timestamp, message }));
      const insert = database.prepare("insert into transcript_events values ('s1', ?, ?, ?, 1)");
      for (const [seq, event] of [{ type: "session", id: "s1", timestamp, cwd }, ...messages].entries())
        insert.run(seq, ...(seq % 2 ? [null, zstdFrame(JSON.stringify(event))] : [JSON.stringify(event), null]));
      database.close();
    },
  },
};
