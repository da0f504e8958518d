import { DatabaseSync } from "@photostructure/sqlite";

/** One line of a Claude Code transcript. */
export function claudeLine(n, type, content, extra = {}) {
  const timestamp = new Date(Date.UTC(2026, 0, 5, 3, 0, n)).toISOString();
  const uuid = `${extra.sessionId ?? "s1"}-0000-4000-8000-${String(n).padStart(12, "0")}`;
  return {
    parentUuid: null,
    type,
    uuid,
    sessionId: "s1",
    timestamp,
    cwd: "/code/茶行",
    message: { role: type, content },
    ...extra,
  };
}

export const codexLine = (n, type, payload) => ({
  timestamp: new Date(Date.UTC(2026, 8, 1, 1, n)).toISOString(),
  type,
  payload,
});

export const codexLegacy = [
  codexLine(0, "session_meta", { id: "th1", cwd: "/p", source: "cli" }),
  codexLine(1, "response_item", {
    type: "message",
    role: "user",
    content: [{ type: "input_text", text: "<environment_context>x</environment_context>" }],
  }),
  codexLine(1, "response_item", { type: "message", role: "user", content: [{ type: "input_text", text: "你好" }] }),
  codexLine(1, "event_msg", { type: "user_message", message: "你好" }),
  codexLine(2, "event_msg", { type: "agent_message", message: "Hello" }),
  codexLine(2, "response_item", {
    type: "message",
    role: "assistant",
    content: [{ type: "output_text", text: "Hello" }],
  }),
];

export function dshEvent(seq, role, text, { kind = role, ...extra } = {}) {
  const message = { id: `m${seq}`, role, source: { kind }, content: [{ type: "text", text }] };
  return {
    type: `${role}/message`,
    seq,
    time: 1_790_000_000_000 + seq * 1000,
    surfaceOp: "append",
    data: role === "user" ? message : { message },
    ...extra,
  };
}

export const dshHeader = { type: "session", version: 0, id: "d1", cwd: "/p", createdAt: 1_790_000_000_000 };

/** A valid zstd frame that stores its text uncompressed, since Node 20 has no compressor. */
export function zstdFrame(text) {
  const body = Buffer.from(text);
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x38, 0, 0, 0]);
  header.writeUIntLE(body.length * 8 + 1, 6, 3);
  return Buffer.concat([header, body]);
}

export function opencodeDatabase(path, version) {
  const database = new DatabaseSync(path);
  database.exec("pragma journal_mode = WAL");
  const sessions = version === 1 ? "session" : "session_v2";
  database.exec(`CREATE TABLE ${sessions} (id, parent_id, directory, title);
    CREATE TABLE session_message (id PRIMARY KEY, session_id, type, seq, time_created, time_updated, data)`);
  if (version === 1) {
    database.exec(`CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
      CREATE TABLE part (id PRIMARY KEY, message_id, session_id, time_created, time_updated, data)`);
  }
  const put = (table, ...row) => database.prepare(`REPLACE INTO ${table} VALUES (${row.map(() => "?")})`).run(...row);
  return {
    close: () => database.close(),
    session: (id, parent = null) => put(sessions, id, parent, "/code/書店", `About ${id}`),
    message(session, n, role, text, { streaming = false, synthetic = false, tools = [] } = {}) {
      const created = 1_790_000_000_000 + n * 600_000;
      // Ids fall as time rises, as they do when their time prefix wraps.
      const id = `msg_${session}_${9000 - n}`;
      const time = { created, completed: streaming ? undefined : created };
      if (version === 2) {
        const data =
          role === "user"
            ? { text, time }
            : {
                content: [
                  { type: "reasoning", text: "hmm" },
                  { type: "text", text },
                ],
                time,
              };
        return put(
          "session_message",
          id,
          session,
          synthetic ? "synthetic" : role,
          n,
          created,
          created,
          JSON.stringify(data),
        );
      }
      put(
        "message",
        id,
        session,
        created,
        created,
        JSON.stringify({ role, time, summary: role === "user" ? { diffs: [] } : undefined }),
      );
      put("part", `prt_${id}`, id, session, created, created, JSON.stringify({ type: "text", text, synthetic }));
      for (const [at, tool] of tools.entries())
        put("part", `prt_${id}_${at}`, id, session, created, created, JSON.stringify(tool));
    },
  };
}
