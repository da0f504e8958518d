import mainlandToTaiwan from "opencc-js/dict/TWPhrases";
import taiwanToMainland from "opencc-js/dict/TWPhrasesRev";
import { entriesOf, fold } from "./fold.ts";

const LONGEST_TERM = 8;

/** Everyday pairs that OpenCC's mostly technical tables lack. */
const EVERYDAY =
  "埠號 端口|捷運 地铁|馬鈴薯 土豆|鳳梨 菠萝|番茄 西红柿|冷氣 空调|機車 摩托车|腳踏車 自行车|公車 公交车|影片 视频|" +
  "專案 项目|帳號 账号|帳戶 账户|簡訊 短信|品質 质量|行銷 营销|履歷 简历|幼稚園 幼儿园|泡麵 方便面|太空人 宇航员";

let counterparts: Map<string, Set<string>> | undefined;
/** The first two characters of each term, which rule out most places in a text at once. */
const openings = new Set<string>();

function buildTable(): Map<string, Set<string>> {
  const table = new Map<string, Set<string>>();
  const link = (from: string, to: string): void => {
    openings.add(from.slice(0, 2));
    if (from !== to && from.length > 1) table.set(from, (table.get(from) ?? new Set()).add(to));
  };
  for (const [one, other] of entriesOf(fold([mainlandToTaiwan, taiwanToMainland, EVERYDAY].join("|")))) {
    link(one, other);
    link(other, one);
  }
  return table;
}

/** What the other side of the strait calls the terms in `text`: 内存 for 記憶體. Folding characters cannot tell. */
export function regionalTerms(text: string): string[] {
  if (!/\p{sc=Han}/u.test(text)) return [];
  counterparts ??= buildTable();
  const folded = fold(text);
  const found = new Set<string>();
  for (let at = 0; at < folded.length; at++) {
    if (!openings.has(folded.slice(at, at + 2))) continue;
    for (let length = Math.min(LONGEST_TERM, folded.length - at); length > 1; length--) {
      const others = counterparts.get(folded.slice(at, at + length));
      if (!others) continue;
      for (const other of others) found.add(other);
      at += length - 1;
      break;
    }
  }
  return [...found];
}
