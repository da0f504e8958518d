import { CLOCK_PATTERN } from "../../../base/text/time.ts";
import { objectOf, stringOf, tryJson } from "../json.ts";
import { jsonItems } from "../json-items.ts";
import type { SourceRecord } from "../records.ts";
import type { ReadOptions, Source, SourceFile } from "../source.ts";
import { Chat } from "./chat.ts";
import { hasColumns, readTable } from "./chat-table.ts";
import { fieldIn, jsonHead } from "./conversation-list.ts";
import { LOG_LEVEL, openingLines, phoneChatRecords, takeTurns, withWords } from "./phone-chat.ts";
import { blocksIn, headedBy, readBlocks } from "./stamped-blocks.ts";

/** WeChat has no export of its own. These are the files that the common exporters write. */

const STAMP = String.raw`(?<date>\d{4}[-/.年]\d\d?[-/.月]\d\d?日?) +(?<clock>${CLOCK_PATTERN})`;
const HEADINGS = [
  new RegExp(String.raw`^${STAMP} +'?(?<name>\S.*?)'?\s*$`),
  new RegExp(String.raw`^(?<name>\S.{0,40}?) +\(?${STAMP}\)?[:：]?\s*$`),
];
const MEDIA =
  "[图圖]片|[语語]音|[视視][频頻]|影片|表情包?|[动動][画畫]表情|文件|檔案|位置|名片|[红紅]包|[转轉][账帳]|音视频通话|(?:语音|视频)通话|链接|音乐|小程序|Photo|Image|Video|Sticker";
export const TENCENT_PLACEHOLDER = new RegExp(String.raw`^(?:\[(?:${MEDIA})(?:[:：][^\]\n]*\.\w{2,5})?\]\s*)+$`);
const NOTICE =
  /^(?:(?:"[^"\n]{1,60}" ?|你)(?:撤回了一条消息|拍了拍|邀请.{1,400}加入了群聊|修改群名为|通过扫描.{1,80}加入群聊)|你已添加了.{1,60}，现在可以开始聊天了|以上是打招呼的内容$|<(?:revokemsg|sysmsg))/;

function headingOf(file: SourceFile): RegExp | undefined {
  const [first = ""] = openingLines(file.headText().slice(0, 1000), 1);
  return HEADINGS.find((pattern) => headedBy(pattern, first));
}

export const wechatText: Source = {
  name: "wechat",
  recognises(file: SourceFile): boolean {
    const heading = file.extension === ".txt" ? headingOf(file) : undefined;
    if (!heading) return false;
    const blocks = blocksIn(file.headText().split(/\r\n?|\n/, 600), heading).filter(
      ({ speaker }) => !NOTICE.test(speaker),
    );
    const names = blocks
      .filter(({ speaker, text }) => text.trim() && speaker.length <= 40)
      .map(({ speaker }) => speaker);
    // A diary's entries have titles where the names would be, and hardly repeat them.
    const isTalk = new Set(names).size < names.length || /微信|wechat|\[图片\]/i.test(file.path + file.headText());
    return isTalk && takeTurns(names, blocks.length * 0.8) && !names.some((name) => LOG_LEVEL.test(name));
  },
  async *read(file: SourceFile, options: ReadOptions): AsyncIterable<SourceRecord> {
    const { blocks, skips } = await readBlocks(file, options, headingOf(file)!);
    const said = blocks.filter(
      ({ speaker, text }) => text.trim() && !NOTICE.test(text.trim()) && !/^系[统統]消息$/.test(speaker),
    );
    if (said.length < blocks.length) skips.add("notice", blocks.length - said.length);
    const messages = withWords(said, TENCENT_PLACEHOLDER, skips);
    yield* phoneChatRecords({ app: "WeChat", title: undefined, messages, skips }, options);
  },
};

/** A card or a quoted reply is XML, whose title holds what was said. Other XML describes a picture or the like. */
async function wordsIn(content: string): Promise<string> {
  if (!/^(?:[\w-]+:\s*)?<(?:\?xml|msg[\s>]|voipmsg|voipinvitemsg)/.test(content.trimStart()))
    return TENCENT_PLACEHOLDER.test(content) ? "" : content;
  const { decodeXML } = await import("entities");
  const title = /<appmsg[^>]*>\s*<title>(?:<!\[CDATA\[)?(.*?)(?:\]\]>)?<\/title>/s.exec(content.slice(0, 20_000))?.[1];
  return decodeXML(title ?? "");
}

const COLUMNS = ["type", "issender", "createtime", "strcontent"];

export const wechatTable: Source = {
  name: "wechat",
  recognises: (file) => hasColumns(file, COLUMNS),
  async *read(file: SourceFile, options: ReadOptions): AsyncIterable<SourceRecord> {
    const chat = new Chat("WeChat");
    for (const row of await readTable(file, COLUMNS)) {
      if (Number(row.type) >= 10_000) {
        chat.skips.add("notice");
        continue;
      }
      const speaker = row.remark || row.nickname || row.sender || (row.issender === "1" ? "me" : "unknown");
      // A spreadsheet may have rounded the seconds to 1.74E+09.
      const time = chat.timeOf(
        /^\d+$/.test(row.createtime ?? "") ? row.createtime : (row.strtime ?? row.createtime),
        options,
      );
      yield* chat.add({
        speaker,
        text: [1, 49].includes(Number(row.type)) ? await wordsIn(row.strcontent ?? "") : "",
        time,
      });
    }
    yield* chat.finish();
  },
};

export const wechatJson: Source = {
  name: "wechat",
  recognises: (file) =>
    /"session"\s*:\s*\{/.test(jsonHead(file)) && /"(?:wxid|weflow|senderUsername)"\s*:/.test(file.headText()),
  async *read(file: SourceFile, options: ReadOptions): AsyncIterable<SourceRecord> {
    const chat = new Chat("WeChat", {
      title: fieldIn(file, "session", "displayName") ?? fieldIn(file, "session", "nickname"),
    });
    for await (const { json } of jsonItems(file, options, (path) => path === "messages")) {
      const message = objectOf(tryJson(json));
      const type = stringOf(message.type) ?? "";
      const content = stringOf(message.content) ?? "";
      if (/系统|拍一拍|撤回|^1000\d$/.test(type) || NOTICE.test(content)) chat.skips.add("notice");
      else {
        const speaker = stringOf(message.senderDisplayName) ?? stringOf(message.senderUsername) ?? "unknown";
        const text = /图片|视频|表情|通话/.test(type) ? "" : await wordsIn(content);
        yield* chat.add({ speaker, text, time: chat.timeOf(message.createTime, options) });
      }
    }
    yield* chat.finish();
  },
};
