import mainlandToTaiwan from "opencc-js/dict/TWPhrases";
import taiwanToMainland from "opencc-js/dict/TWPhrasesRev";
import { fold } from "../fold.ts";
import { entriesOf } from "../opencc-entries.ts";

const LONGEST_TERM = 8;

/** Everyday pairs that OpenCC's mostly technical tables lack. */
const EVERYDAY =
  "埠號 端口|捷運 地铁|馬鈴薯 土豆|鳳梨 菠萝|番茄 西红柿|冷氣 空调|機車 摩托车|腳踏車 自行车|公車 公交车|影片 视频|" +
  "專案 项目|帳號 账号|帳戶 账户|簡訊 短信|品質 质量|行銷 营销|履歷 简历|幼稚園 幼儿园|泡麵 方便面|太空人 宇航员";

function buildTable(): Map<string, string[][]> {
  const counterparts = new Map<string, Set<string>>();
  const link = (from: string, to: string): void => {
    if (from !== to && from.length > 1 && from.length <= LONGEST_TERM)
      counterparts.set(from, (counterparts.get(from) ?? new Set()).add(to));
  };
  for (const [one, other] of entriesOf(fold([mainlandToTaiwan, taiwanToMainland, EVERYDAY].join("|")))) {
    link(one, other);
    link(other, one);
  }
  const table = new Map<string, string[][]>();
  for (const [term, others] of [...counterparts].sort(([a], [b]) => b.length - a.length))
    table.set(term.slice(0, 2), [...(table.get(term.slice(0, 2)) ?? []), [term, ...others]]);
  return table;
}

/** JSON, as most queries never need it. By their first two characters: terms, longest first, each with its counterparts. */
export const COUNTERPARTS: string = JSON.stringify([...buildTable()]);
