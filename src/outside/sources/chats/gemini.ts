import { parseTime } from "../../../base/text/time.ts";
import { noMessages, Skips } from "../conversation.ts";
import { objectOf, objectsOf, stringOf, timeOf, tryJson } from "../json.ts";
import { jsonItems } from "../json-items.ts";
import type { ConversationRecord, SourceRecord } from "../records.ts";
import type { ReadOptions, Source, SourceFile } from "../source.ts";
import { jsonHead } from "./conversation-list.ts";

/** The export names no conversations, so a pause this long starts a new one. */
const PAUSE_MS = 30 * 60_000;
const PRODUCT = /Gemini|Bard/;
const LABEL =
  /^(?:Prompted|Asked|Said|Eingegebener Prompt:|送信したメッセージ:|已?(?:输入|輸入|发出|發出)?了?提示[詞词]?[:：]?)\s/;

interface Entry {
  /** The prompt, behind a label in the account's language. */
  title: string;
  html: string;
  time: number;
}

/** In another language, the label is what all answered prompts start with, up to a colon or a space. */
function labelOf(entries: Entry[]): string {
  const titles = entries.filter(({ html }) => html).map(({ title }) => title);
  const [first = ""] = titles;
  const known = LABEL.exec(first)?.[0];
  const guess =
    (titles.length > 1 && /^[^:：\n]{1,30}[:：]\s?/.exec(first)?.[0]) ||
    (titles.length > 4 && /^\S{1,20}\s/.exec(first)?.[0]);
  return known ?? (guess && titles.every((title) => title.startsWith(guess)) ? guess : "");
}

async function* conversationsOf(entries: Entry[], skips: Skips): AsyncIterable<SourceRecord> {
  const { htmlToMarkdown } = await import("../documents/html-markdown.ts");
  const label = labelOf(entries);
  let open: ConversationRecord | undefined;
  for (const { title, html, time } of entries.reverse().sort((a, b) => a.time - b.time)) {
    const cut = LABEL.exec(title)?.[0].length ?? (title.startsWith(label) ? label.length : 0);
    if (!html && cut === 0) {
      skips.add("notice");
      continue;
    }
    const prompt = title.slice(cut);
    if (open && time - open.messages.at(-1)!.time! > PAUSE_MS) {
      yield open;
      open = undefined;
    }
    // To the second, which is all that the HTML form has.
    const key = `gemini:${Math.floor(time / 1000)}`;
    open ??= { kind: "conversation", key, title: prompt.split("\n", 1)[0]!.slice(0, 80), messages: [] };
    open.messages.push({ key: `${key}:user`, speaker: "user", text: prompt, time });
    if (html)
      open.messages.push({ key: `${key}:assistant`, speaker: "assistant", text: htmlToMarkdown(html).text, time });
  }
  if (!open) throw noMessages("a Gemini export");
  yield open;
  yield* skips.flush();
}

/** Takeout's `MyActivity.json`. */
export const geminiJson: Source = {
  name: "gemini",
  recognises: (file) =>
    /"header"\s*:\s*"[^"]*(?:Gemini|Bard)/.test(jsonHead(file)) &&
    /"(?:products|safeHtmlItem)"\s*:/.test(file.headText()),
  async *read(file: SourceFile, options: ReadOptions): AsyncIterable<SourceRecord> {
    const entries: Entry[] = [];
    const skips = new Skips();
    for await (const { json } of jsonItems(file, options, (path) => path === "")) {
      const entry = objectOf(tryJson(json));
      const time = timeOf(entry.time);
      const html = objectsOf(entry.safeHtmlItem)
        .map((item) => stringOf(item.html) ?? "")
        .join("");
      if (time === undefined || !PRODUCT.test(String(entry.header))) skips.add("other activity");
      else entries.push({ title: stringOf(entry.title) ?? "", html, time });
    }
    yield* conversationsOf(entries, skips);
  },
};

/** Takeout's `MyActivity.html`, whose styles can push the first entry far from its start. */
export const geminiHtml: Source = {
  name: "gemini",
  recognises(file: SourceFile): boolean {
    const head = file.extension === ".html" ? file.headText() : "";
    if (head.includes('class="outer-cell')) return /(?:<title|mdl-typography--title")>[^<]*(?:Gemini|Bard)/.test(head);
    return /(?:Gemini|Bard)[^\\/]*[\\/][^\\/]+$/.test(file.path) && head.includes(".mdl-") && !head.includes("<body");
  },
  async *read(file: SourceFile, options: ReadOptions): AsyncIterable<SourceRecord> {
    const { decodeHTML } = await import("entities");
    const plain = (html: string): string => decodeHTML(html.replace(/<[^<>]*>/g, "")).trim();
    // A zone's abbreviation may mean several zones, so the configured one stands for it.
    const timeIn = (html: string): number | undefined =>
      parseTime(
        plain(html)
          .replace(/\s+/g, " ")
          .replace(/\s+(?!UTC|GMT|[AP]M)\p{Lu}{2,5}$/u, ""),
        options.timeZone,
        options.dateOrder ?? "dmy",
      );
    const entries: Entry[] = [];
    let undated = 0;
    for (const cell of (await file.text()).split('<div class="outer-cell').slice(1)) {
      const pieces = (cell.split(/<div\s+class="content-cell[^>]*>/)[1] ?? "").split(/<br\s*\/?>/);
      const at = pieces.findIndex(
        (piece, index) => index > 0 && /\d[:.]\d\d[:.]\d\d/.test(piece) && timeIn(piece) !== undefined,
      );
      const html = pieces.slice(at + 1).join("<br>");
      if (at < 0) undated++;
      else
        entries.push({
          title: pieces.slice(0, at).map(plain).join("\n"),
          html: plain(html) && html,
          time: timeIn(pieces[at]!)!,
        });
    }
    if (undated > 0)
      yield {
        kind: "warning",
        message: `${undated} entries were left out, as their dates could not be read. Export it as JSON.`,
      };
    yield* conversationsOf(entries, new Skips());
  },
};
