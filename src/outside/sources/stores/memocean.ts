import { dirname, resolve } from "node:path";
import { say } from "../../../base/locale/say.ts";
import { type JsonObject, timeOf } from "../json.ts";
import type { ForeignDatabase } from "./database.ts";
import { GRAPH_TABLES, holdsGraph, readGraph } from "./graph.ts";
import { fileParts } from "./memocean-files.ts";
import { type Entry, isFile, readText, type Store, textIn } from "./store.ts";

function messageEntry(row: JsonObject): Entry {
  const text = textIn(row.text);
  if (!text) return { table: "messages", skipped: "no text" };
  const [agent, source, chat, id] = [row.bot_name, row.source, row.chat_id, row.message_id].map(textIn);
  const time = timeOf(row.ts);
  return {
    table: "messages",
    record: {
      type: "memory",
      origin: `memocean:${[agent, source, chat, id, row.ts, id ? "" : text].join("|")}`,
      kind: "message",
      text,
      agent,
      speaker: textIn(row.user) ?? agent,
      chat,
      source,
      time,
      storedAt: time,
      context: { chat_id: chat, message_id: id },
    },
  };
}

/** A note's words are in the row or in its file. Its digest stands in only when both are gone. */
function originalOf(row: JsonObject, folder: string): string | undefined {
  if (textIn(row.content)) return textIn(row.content);
  if (String(row.slug).startsWith("file:")) return textIn(row.clsc);
  const path = resolve(folder, textIn(row.drawer_path) ?? "");
  return /\.(?:md|markdown|txt)$/i.test(path) && isFile(path) ? textIn(readText(path)) : undefined;
}

function* readRadar(database: ForeignDatabase): Iterable<Entry> {
  let digests = 0;
  for (const row of database.rows("radar")) {
    const original = originalOf(row, dirname(database.path));
    const text = original ?? textIn([row.summary, row.clsc].filter(textIn).join("\n"));
    if (!text) {
      yield { table: "radar", skipped: "no text" };
      continue;
    }
    if (!original) digests++;
    const slug = textIn(row.slug);
    const time = timeOf(row.encoded_at);
    yield {
      table: "radar",
      record: {
        type: "memory",
        origin: `memocean:${slug}`,
        kind: "document",
        text,
        title: slug,
        source: textIn(row.drawer_path),
        time,
        storedAt: time,
        tags: row.status === "archived" ? ["archived"] : [],
        context: { slug, summary: textIn(row.summary), access_count: row.access_count ?? undefined },
      },
    };
  }
  if (digests > 0)
    yield { warning: say`Notes whose file is gone, so that only their sonar line was kept: ${digests}.` };
}

function* readDatabase(database: ForeignDatabase): Iterable<Entry> {
  for (const row of database.rows("messages")) yield messageEntry(row);
  yield* readRadar(database);
  yield* readGraph(database, (triple) => textIn(triple.source_ref) ?? textIn(triple.source_file));
  yield* database.remainder(["messages", "radar", ...GRAPH_TABLES], [[/^seen$|_(?:fts|vec)/, "derived"]]);
}

function isMemOcean(database: ForeignDatabase): boolean {
  return database.has("messages", "bot_name") || database.has("radar", "clsc") || holdsGraph(database, "source_ref");
}

export const memocean: Store = {
  system: "MemOcean",
  partsAt: ({ path, databases }) => [...databases(path).filter(isMemOcean).map(readDatabase), ...fileParts(path)],
};
