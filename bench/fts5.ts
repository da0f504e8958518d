// The yardstick: SQLite's FTS5 over characters and pairs, ranking an OR of all the question's terms.
import { DatabaseSync } from "@photostructure/sqlite";
import { cutPlain } from "../src/base/text/passages.ts";
import type { Haystack } from "./suites.ts";

function grams(text: string): string[] {
  const found: string[] = [];
  let previous = "";
  for (const [token, han] of text
    .normalize("NFKC")
    .toLowerCase()
    .matchAll(/(\p{sc=Han})|[a-z\d]+|[\s\S]/gu)) {
    if (han || /^[a-z\d]/.test(token)) found.push(token);
    if (han && previous) found.push(previous + han);
    previous = han ?? "";
  }
  return found;
}

/** Indexes the documents, and returns the search. */
export function fts5Engine(path: string, documents: NonNullable<Haystack["documents"]>): (query: string) => unknown {
  const db = new DatabaseSync(path);
  db.exec(
    "pragma journal_mode = wal; create table pieces (text); create virtual table grams using fts5(body, content = '', tokenize = ascii)",
  );
  const [addPiece, addGrams] = [
    db.prepare("insert into pieces values (?)"),
    db.prepare("insert into grams (rowid, body) values (?, ?)"),
  ];
  db.exec("begin");
  for (const { title = "", text } of documents) {
    for (const piece of cutPlain(text).map(({ start, end }) => text.slice(start, end))) {
      addGrams.run(addPiece.run(piece).lastInsertRowid, grams(`${title} ${piece}`).join(" "));
    }
  }
  db.exec("commit");
  const find =
    "select text from pieces where rowid in (select rowid from grams where grams match ? order by rank limit 10)";
  // Prepared each time, which costs nothing beside it: a statement alone does not keep its database from the collector.
  return (query) => db.prepare(find).all([...new Set(grams(query))].map((gram) => `"${gram}"`).join(" OR "));
}
