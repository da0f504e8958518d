import { simplify } from "./fold.ts";

/**
 * Radicals that fonts and PDF converters put in place of a character, each before that character. Unicode's own
 * normalisation covers the Kangxi radicals alone.
 */
const RADICALS = new Map(
  (
    "⺁厂 ⺄乙 ⺅亻 ⺇几 ⺈刀 ⺉刂 ⺊卜 ⺌小 ⺍小 ⺎兀 ⺏尣 ⺐尢 ⺒巳 ⺓幺 ⺔彑 ⺕彐 ⺖忄 ⺗心 ⺘扌 ⺙攵 ⺛旡 ⺜日 ⺝月 ⺞歺 ⺠民 " +
    "⺡氵 ⺢氺 ⺣灬 ⺤爫 ⺦丬 ⺧牛 ⺨犭 ⺩王 ⺪疋 ⺫目 ⺬示 ⺭礻 ⺮竹 ⺯糹 ⺰纟 ⺱罓 ⺲罒 ⺶羊 ⺹耂 ⺻聿 ⺼肉 ⺽臼 ⺾艹 ⺿艹 ⻀艹 " +
    "⻁虎 ⻂衤 ⻃覀 ⻄西 ⻅见 ⻆角 ⻇角 ⻈讠 ⻉贝 ⻊足 ⻋车 ⻌辶 ⻍辶 ⻎辶 ⻏阝 ⻐钅 ⻑長 ⻒镸 ⻓长 ⻔门 ⻕阜 ⻖阝 ⻗雨 ⻘青 ⻙韦 " +
    "⻚页 ⻛风 ⻜飞 ⻝食 ⻞食 ⻟飠 ⻠饣 ⻡首 ⻢马 ⻣骨 ⻤鬼 ⻥鱼 ⻦鸟 ⻧卤 ⻨麦 ⻩黄 ⻪黾 ⻫斉 ⻬齐 ⻭歯 ⻮齿 ⻯竜 ⻰龙 ⻱龜 ⻲亀"
  )
    .split(" ")
    .map((pair): [string, string] => [pair[0]!, pair[1]!]),
);

/** Three Kangxi radicals normalise to a form other than the one that Japanese writes. */
const RADICAL_SPELLINGS = ["靑青", "戸戶", "黒黑"];

export function withoutRadicals(text: string): string {
  return text.replace(/[\u2e80-\u2fdf]/g, (radical) => RADICALS.get(radical) ?? radical.normalize("NFKC"));
}

const MATCHED = new Uint32Array(0x10000);
for (const [from, to] of [...RADICALS, ...RADICAL_SPELLINGS])
  MATCHED[from!.charCodeAt(0)] = simplify(to!.charCodeAt(0));
for (let katakana = 0x30a1; katakana <= 0x30f6; katakana++) MATCHED[katakana] = katakana - 0x60;

/** The code point under which a character is indexed. `fold` goes less far, since stored names depend on it. */
export function matchedAs(code: number): number {
  if (code > 0xffff) return simplify(code);
  MATCHED[code] ||= simplify(code);
  return MATCHED[code]!;
}
