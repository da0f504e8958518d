import type { parseDocument } from "htmlparser2";
import type { SourceRecord } from "../records.ts";
import type { ReadOptions, Source, SourceFile } from "../source.ts";
import { Chat } from "./chat.ts";

type Node = ReturnType<typeof parseDocument>["children"][number];

const childrenOf = (node: Node | undefined): Node[] => (node && "children" in node ? node.children : []);
const attribute = (node: Node | undefined, name: string): string =>
  (node && "attribs" in node && node.attribs[name]) || "";
const hasClass = (node: Node, name: string): boolean => attribute(node, "class").split(" ").includes(name);
const child = (node: Node | undefined, name: string): Node | undefined =>
  childrenOf(node).find((one) => hasClass(one, name));

function innerText(node: Node | undefined, depth: number = 0): string {
  if (!node || depth > 100) return "";
  if (node.type === "text") return node.data;
  if ("name" in node && node.name === "br") return "\n";
  // A forward's date stands inside its sender's name.
  const text =
    hasClass(node, "details") && hasClass(node, "date")
      ? ""
      : childrenOf(node)
          .map((one) => innerText(one, depth + 1))
          .join("");
  const address = attribute(node, "href");
  return /^https?:/.test(address) && !address.includes(text.replace(/^@/, "")) ? `${text} (${address})` : text;
}

const nameIn = (body: Node | undefined): string =>
  innerText(child(body, "from_name"))
    .trim()
    .replace(/\s+via @\w+$/, "");

function wordsIn(body: Node | undefined): string {
  const poll = childrenOf(child(child(body, "media_wrap"), "media_poll")).filter((one) => !hasClass(one, "details"));
  return [child(body, "text"), ...poll]
    .map((one) => innerText(one).trim())
    .filter(Boolean)
    .join("\n");
}

/** Telegram Desktop's `messages.html`, or one of the numbered files after it. */
export const telegramHtml: Source = {
  name: "telegram",
  recognises: (file) =>
    /^\.html?$/.test(file.extension) &&
    /class="page_body chat_page"/.test(file.headText()) &&
    /class="history"/.test(file.headText()),
  async *read(file: SourceFile, options: ReadOptions): AsyncIterable<SourceRecord> {
    const { parseDocument, DomUtils } = await import("htmlparser2");
    const page = parseDocument((await file.text()).replace(/\r\n?/g, "\n"));
    const all = (name: string): Node[] => DomUtils.findAll((node) => hasClass(node, name), page.children);
    const chat = new Chat("Telegram", {
      title: innerText(child(child(all("page_header")[0], "content"), "text")).trim() || undefined,
    });
    let speaker = "unknown";
    for (const message of all("message")) {
      const body = child(message, "body");
      if (hasClass(message, "service")) {
        // Those with a negative id only head a day.
        if (!attribute(message, "id").startsWith("message-")) chat.skips.add("notice");
        continue;
      }
      speaker = nameIn(body) || speaker;
      const forward = child(body, "forwarded");
      const words = wordsIn(forward ?? body);
      const origin = nameIn(forward);
      const stamp = attribute(child(body, "date"), "title");
      const time = chat.timeOf(stamp, { ...options, dateOrder: "dmy" });
      yield* chat.add({
        speaker,
        text: words && origin ? `[Forwarded from ${origin}]\n${words}` : words,
        time,
        stamp: /UTC/.test(stamp) ? time : stamp,
      });
    }
    // A page may hold nothing but pictures, and is still an ordinary part of an export.
    yield* chat.isEmpty && speaker !== "unknown" ? chat.skips.flush() : chat.finish();
  },
};
