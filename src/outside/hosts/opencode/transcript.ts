import { firstColumn, type SqliteHandle } from "../../../store/db/sqlite/driver.ts";
import { isOwnPrompt } from "../../providers/own-prompt.ts";
import { digest, Gatherer, noMessages, Skips, spokenText } from "../../sources/conversation.ts";
import { insideTag, withoutBlocks, withoutInjected } from "../../sources/injected.ts";
import {
  arrayOf,
  type JsonObject,
  numberOf,
  objectOf,
  objectsOf,
  stringOf,
  timeOf,
  tryJson,
} from "../../sources/json.ts";
import type { MessageRecord, SourceRecord } from "../../sources/records.ts";
import { OTHER_AGENT } from "../../sources/records.ts";
import { isArchived } from "../../sources/sibling-files.ts";
import type { Source } from "../../sources/source.ts";
import { answersText } from "../answers.ts";
import { Calls } from "../calls.ts";
import { readDatabaseOf } from "../database.ts";

/** A message's parts are written after its row, so the newest rows are looked at again. */
const OVERLAP = 60_000;

interface Row {
  id: string;
  type?: string;
  time_created: number;
  data: string;
}

interface Turn {
  row: Row;
  role: unknown;
  data: JsonObject;
  content(): unknown;
}

function* version1(database: SqliteHandle, session: string): Iterable<Turn> {
  const parts = database.prepare("SELECT data FROM part WHERE message_id = ? ORDER BY time_created, id");
  for (const row of database
    .prepare("SELECT * FROM message WHERE session_id = ? ORDER BY time_created, id")
    .all(session) as Row[]) {
    const data = objectOf(tryJson(row.data));
    const content = (): JsonObject[] =>
      objectsOf(firstColumn<string>(parts, row.id).map(tryJson)).filter((part) => !part.synthetic && !part.ignored);
    yield { row, data, role: data.summary === true ? "compaction" : data.role, content };
  }
}

function* version2(database: SqliteHandle, session: string): Iterable<Turn> {
  for (const row of database
    .prepare("SELECT * FROM session_message WHERE session_id = ? ORDER BY seq")
    .all(session) as Row[]) {
    const data = objectOf(tryJson(row.data));
    yield { row, data, role: row.type, content: () => data.text ?? data.content };
  }
}

const VERSIONS = [
  { table: "message", turns: version1 },
  { table: "session_message", turns: version2 },
];

const REFUSAL =
  /^(?:Error: )?The user rejected permission to use this specific tool call with the following feedback: /;

/** What a tool's part holds of the user's or a sub-agent's words: answers, the reason for a refusal, or a report. */
function asideOf(part: JsonObject): [speaker: string, text: string] | undefined {
  const { input, output, error, metadata } = objectOf(part.state);
  const refusal = stringOf(error) ?? stringOf(objectOf(error).message) ?? "";
  if (REFUSAL.test(refusal)) return ["user", refusal.replace(REFUSAL, "")];
  const tool = part.tool ?? part.name;
  if (tool === "task") return [OTHER_AGENT, insideTag(stringOf(output) ?? "", "task_result") ?? ""];
  if (tool !== "question") return undefined;
  const answers = arrayOf(objectOf(metadata).answers).map((answer) => arrayOf(answer).join(", "));
  const questions = objectsOf(objectOf(input).questions);
  return ["user", answersText(questions.map(({ question }, at) => [stringOf(question), answers[at]]))];
}

function takeCall(part: JsonObject, calls: Calls, last: MessageRecord | undefined, time: number | undefined): void {
  const { input, output, content, error, status, metadata, time: times } = objectOf(part.state);
  const call = {
    name: stringOf(part.tool ?? part.name) ?? "",
    input,
    time: timeOf(objectOf(times).start) ?? time,
  };
  const id = stringOf(part.callID ?? part.id) ?? "call";
  if (status === "pending" || status === "running") calls.call(last, id, { ...call, failed: true });
  else
    calls.complete(last, id, {
      ...call,
      output: stringOf(error) ?? stringOf(objectOf(error).message) ?? spokenText(output ?? content, new Skips()),
      exit: numberOf(objectOf(metadata).exit),
      failed: status !== undefined && status !== "completed",
    });
}

function messagesOf(turns: Turn[], session: string, seen: Set<string>, skips: Skips): MessageRecord[] {
  let last: MessageRecord | undefined;
  const steps: MessageRecord[] = [];
  const calls = new Calls({ id: session, count: 0 }, (step) => steps.push(step));
  const all = turns.flatMap(({ row, role, data, content }, index) => {
    if (role !== "user" && role !== "assistant")
      return skips.add(role === "compaction" ? "compaction summary" : "host noise") ?? [];
    const streaming = role === "assistant" && !objectOf(data.time).completed && !data.error && !data.finish;
    if (streaming && !turns.slice(index + 1).some((later) => later.role === "assistant"))
      return skips.add("unfinished reply") ?? [];
    if (seen.has(row.id)) return [];
    const parts = content();
    const time = timeOf(objectOf(data.time).created) ?? timeOf(row.time_created);
    const own = withoutBlocks(spokenText(parts, skips), /<(system-reminder)>/g);
    const messages = [[role, own] as const, ...objectsOf(parts).map(asideOf)].flatMap((said) => {
      const [speaker, text] = [said?.[0] ?? role, withoutInjected(said?.[1] ?? "")];
      // A fork copies messages under new ids, but keeps their times.
      const key = `opencode:${time}:${digest(`${speaker}\n${text}`)}`;
      if (!text.trim() || seen.has(key)) return [];
      seen.add(row.id).add(key);
      return { key, speaker, text, time };
    });
    last = messages.find(({ speaker }) => speaker === role) ?? last;
    for (const part of objectsOf(parts)) if (part.type === "tool") takeCall(part, calls, last, time);
    if (data.error) calls.add(last, { interrupted: true });
    return [...messages, ...steps.splice(0)];
  });
  calls.settle();
  return all;
}

function* readDatabase(database: SqliteHandle, cursor: string | undefined): Iterable<SourceRecord> {
  const tables = new Set(firstColumn(database.prepare("SELECT name FROM sqlite_master WHERE type = 'table'")));
  const versions = VERSIONS.filter(({ table }) => tables.has(table));
  const sessionTables = ["session_v2", "session"].filter((table) => tables.has(table));
  if (versions.length === 0 || sessionTables.length === 0) throw noMessages("OpenCode's database");
  const rows = versions.map(({ table }) => `SELECT session_id, time_updated FROM ${table}`).join(" UNION ALL ");
  const countBefore = (time: number): unknown =>
    firstColumn(database.prepare(`SELECT count(*) FROM (${rows}) WHERE time_updated < ?`), time)[0];
  const [savedTime, savedCount, named] = arrayOf(tryJson(cursor ?? ""));
  // Rows that appear with old times were imported or migrated, and only a full read finds them.
  const since =
    typeof savedTime === "number" && Number(countBefore(savedTime)) <= Number(savedCount) ? savedTime : undefined;
  const changed: { id: string; updated: number }[] = database
    .prepare(
      `SELECT session_id AS id, max(time_updated) AS updated FROM (${rows}) GROUP BY id 
        HAVING coalesce(updated, 0) >= ? OR id IN (SELECT value FROM json_each(?)) ORDER BY updated`,
    )
    .all(since ?? 0, JSON.stringify(arrayOf(named)));
  const watermark = Math.max(since ?? 0, (changed.at(-1)?.updated ?? 0) - OVERLAP);
  const next = JSON.stringify([watermark, countBefore(watermark)]);
  const skips = new Skips();
  let found = since !== undefined;
  for (const { id } of changed) {
    const session = objectOf(
      sessionTables.map((table) => database.prepare(`SELECT * FROM ${table} WHERE id = ?`).get(id)).find(Boolean),
    );
    if (session.parent_id) {
      skips.add("sub-agent (whole log)");
      continue;
    }
    const gathered = new Gatherer({
      key: `opencode:${id}`,
      title: stringOf(session.title),
      directory: stringOf(session.directory),
    });
    const seen = new Set<string>();
    // An undo only marks where it goes back to. The next prompt then deletes the rows from there on.
    const { messageID } = objectOf(tryJson(stringOf(session.revert) ?? ""));
    const undone: string[] = [];
    const messages = versions.flatMap(({ turns }) => {
      const all = [...turns(database, id)];
      const rewound = all.splice(all.findIndex(({ row }) => row.id === messageID) >>> 0);
      const kept = messagesOf(all, id, seen, skips);
      undone.push(...messagesOf(rewound, id, seen, skips).map(({ key }) => key!));
      return kept;
    });
    found ||= messages.length + undone.length > 0;
    if (isOwnPrompt(messages[0]?.text ?? "")) {
      skips.add("haima's own chat", messages.length);
      continue;
    }
    for (const message of messages) {
      gathered.add(message);
      if (gathered.full) yield* gathered.flush();
    }
    yield* gathered.flush(true);
    if (undone.length > 0) yield { kind: "conversation", ...gathered.heading, undone, messages: [] };
  }
  if (!found) throw noMessages("OpenCode's database");
  yield* skips.flush();
  yield { kind: "cursor", cursor: next };
}

/** A cursor that reads only the named conversations, and those changed since a time. */
export function opencodeCursor(conversations: string[], since: number = Number.MAX_SAFE_INTEGER): string {
  return JSON.stringify([since - OVERLAP, Number.MAX_SAFE_INTEGER, conversations]);
}

/** The database of either major version. */
export const opencode: Source = {
  name: "opencode",
  recognises: (file) =>
    file.head.toString("latin1", 0, 16) === "SQLite format 3\0" &&
    !isArchived(file) &&
    (/opencode[^\\/]*$/i.test(file.path) ||
      ["session_id", "time_created", "time_updated"].every((column) => file.head.includes(column))),
  read: (file, options) => readDatabaseOf("OpenCode", file, (database) => readDatabase(database, options.cursor)),
};
