import { Converter } from "opencc-js/t2cn";
import type { Catalogue, Language } from "../language.ts";
import { PANEL } from "../panel.ts";
import { SENTENCES, VALUES } from "../sentences.ts";
import { WORDS } from "../words.ts";

/** In Traditional Chinese as Taiwan writes it. A pair adds the Simplified, where converting does not give it. */
type Entries = Record<string, string | string[]>;

/** The terms that OpenCC does not know, or would leave as they are. */
const MAINLAND: [string, string][] = [
  ["代理", "智能体"],
  ["權杖", "令牌"],
  ["擁有者", "所有者"],
  ["核准", "批准"],
  ["復原", "撤销"],
  ["擷取", "采集"],
  ["金鑰", "密钥"],
  ["封存檔", "压缩包"],
  ["文件", "文档"],
  ["檔案", "文件"],
  ["執行", "运行"],
  ["儲存", "保存"],
  ["設定", "设置"],
  ["預設", "默认"],
  ["專案", "项目"],
  ["全域", "全局"],
  ["排程", "定时计划"],
  ["副檔名", "扩展名"],
  ["通關密語", "口令"],
  ["「", "“"],
  ["」", "”"],
];

function simplifier(): (text: string) => string {
  const convert = Converter({ from: "twp", to: "cn" });
  const terms = new Map(MAINLAND);
  const anyTerm = new RegExp(`(${[...terms.keys()].join("|")})`);
  return (text) =>
    text
      .split(anyTerm)
      .map((piece) => terms.get(piece) ?? convert(piece))
      .join("");
}

function prefixed(prefix: string, entries: Entries): [string, Entries[string]][] {
  return Object.entries(entries).map(([key, entry]) => [prefix + key, entry]);
}

function catalogue(simplify?: (text: string) => string): Catalogue {
  const entries = [...prefixed("", { ...SENTENCES, ...PANEL }), ...prefixed("#", WORDS), ...prefixed("=", VALUES)];
  return Object.fromEntries(
    entries.map(([key, entry]) => {
      const [traditional, simplified] = [entry].flat() as [string, string?];
      return [key, simplify ? (simplified ?? simplify(traditional)) : traditional];
    }),
  );
}

/** All that the panel and the command line say in Chinese. Import this file only when that is the language. */
export const CATALOGUES: Record<Exclude<Language, "en">, Catalogue> = {
  "zh-Hant": catalogue(),
  "zh-Hans": catalogue(simplifier()),
};
