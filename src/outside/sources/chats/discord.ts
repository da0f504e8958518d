import { type JsonObject, objectOf, objectsOf, stringOf, tryJson } from "../json.ts";
import { jsonItems } from "../json-items.ts";
import type { SourceRecord } from "../records.ts";
import type { ReadOptions, Source, SourceFile } from "../source.ts";
import { Chat } from "./chat.ts";
import { hasColumns, readTable } from "./chat-table.ts";
import { fieldIn, jsonHead } from "./conversation-list.ts";
import { phoneChatRecords, withWords } from "./phone-chat.ts";
import { readBlocks } from "./stamped-blocks.ts";
import { AT, CLOCK, DATE, withFullYear } from "./stamps.ts";

/** The three text formats of DiscordChatExporter. */

/** The numbers are a reply and the answers to commands, which some versions leave unnamed. */
const SPEECH = /^(?:Default|Reply|ChatInputCommand|ContextMenuCommand|0|19|20|23)$/;
/** What the exporter writes for a notice, where nothing else marks one. */
const NOTICE =
  /^(?:Joined the server\.|Pinned a message\.|Started a thread\.|Left the group\.|Started a call that lasted [\d,.]+ minutes\.|(?:Added|Removed) .{1,40} (?:to|from) the group\.|Changed the channel (?:name(?:: .*|\.)|icon\.))$/;
const withoutTag = (name: string): string => name.replace(/(?:#\d{4})?(?: \(pinned\))?$/, "");

function discordBody(message: JsonObject): string {
  const own = stringOf(message.content) ?? "";
  // A link's preview is the site's words, where a bot's card is the message.
  const cards = objectsOf(message.embeds)
    .filter(({ url }) => !stringOf(url) || !own.includes(url as string))
    .flatMap(({ title, description, fields }) => [
      stringOf(title),
      stringOf(description),
      ...objectsOf(fields).map(({ name, value }) => [name, value].map(stringOf).join(": ")),
    ]);
  const forwarded = stringOf(objectOf(message.forwardedMessage).content);
  return [own, ...cards, forwarded && `[Forwarded]\n${forwarded}`].filter(Boolean).join("\n");
}

export const discordJson: Source = {
  name: "discord",
  recognises: (file) =>
    ["guild", "channel"].every((key) => new RegExp(`"${key}"\\s*:\\s*\\{`).test(jsonHead(file))) &&
    /"messages"\s*:\s*\[/.test(file.headText()),
  async *read(file: SourceFile, options: ReadOptions): AsyncIterable<SourceRecord> {
    const title = [fieldIn(file, "guild", "name"), fieldIn(file, "channel", "name")].filter(Boolean).join(" #");
    const chat = new Chat("Discord", { title: title || undefined, id: fieldIn(file, "channel", "id") });
    for await (const { json } of jsonItems(file, options, (path) => path === "messages")) {
      const message = objectOf(tryJson(json));
      const author = objectOf(message.author);
      const speaker = stringOf(author.nickname) ?? stringOf(author.name) ?? "unknown";
      if (!SPEECH.test(stringOf(message.type) ?? "Default")) chat.skips.add("notice");
      else
        yield* chat.add({
          id: stringOf(message.id),
          speaker,
          text: discordBody(message),
          time: chat.timeOf(message.timestamp, options),
        });
    }
    yield* chat.finish();
  },
};

const COLUMNS = ["author", "date", "content", "attachments"];

export const discordTable: Source = {
  name: "discord",
  recognises: (file) => hasColumns(file, COLUMNS, 6),
  async *read(file: SourceFile, options: ReadOptions): AsyncIterable<SourceRecord> {
    const chat = new Chat("Discord", { title: /([^\\/]+) \[\d{15,}\][^\\/]*$/.exec(file.path)?.[1] });
    for (const { author = "", date = "", content = "" } of await readTable(file, COLUMNS)) {
      if (NOTICE.test(content)) chat.skips.add("notice");
      else
        yield* chat.add({
          speaker: withoutTag(author) || "unknown",
          text: content,
          time: chat.timeOf(withFullYear(date), options),
        });
    }
    yield* chat.finish();
  },
};

const HEADING = new RegExp(
  String.raw`^\[(?<date>${DATE}|\d\d-[^\s\d-]{3,6}-\d\d)${AT}(?<clock>${CLOCK})\] (?<name>.+)$`,
);
const BANNER = /^\s*={20,}\s+Guild: (.*?)\s*[\r\n]+Channel: (?:.* \/ )?(.*)/;
const EXTRAS =
  /\n(?:\{(?:Attachments|Reactions|Stickers)\}(?:\n.+)*|\{Embed\}(?:\nhttps?:\S+)*|={20,}\nExported [\d,.]+ message.*\n={20,})/g;

export const discordText: Source = {
  name: "discord",
  recognises: (file) => file.extension === ".txt" && BANNER.test(file.headText().slice(0, 1000)),
  async *read(file: SourceFile, options: ReadOptions): AsyncIterable<SourceRecord> {
    const title = BANNER.exec(file.headText())!.slice(1).join(" #");
    const { blocks, skips } = await readBlocks(file, options, HEADING);
    const said = blocks.flatMap((block) => {
      const text = block.text.replace(EXTRAS, "");
      return NOTICE.test(text.trim())
        ? (skips.add("notice") ?? [])
        : { ...block, speaker: withoutTag(block.speaker), text };
    });
    const usualOrder = /[AP]M$/.test(blocks[0]?.clock ?? "") ? "mdy" : undefined;
    yield* phoneChatRecords(
      { app: "Discord", title, messages: withWords(said, /^$/, skips), usualOrder, skips },
      options,
    );
  },
};
