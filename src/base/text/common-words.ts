import { stemOf } from "./english.ts";
import { fold } from "./fold.ts";

const ENGLISH = `a about after again against all almost already also although always am an and another any anyone
anything are around as ask at away back bad be because been before being best better between both but by call can cannot
check come could day did do does don done down during each either else even ever every everyone everything feel few find
first for from get give glad go good great had has have he hello her here hey hi him his hope how however i if in instead
into is it its just keep know last later less let like little look lot make many may maybe me might more most much must
my need never new next nice no nobody none nor not note nothing now of off oh ok okay on once one only or other our out
over own per perhaps please put quite rather really remember run same say see set she should since so some someone
something soon sorry sound start still such sure take tell than thank that the their them then there these they thing
think this those though three through time to today tomorrow too try two under unless until up us use very want was way
we well were what when where whether which while who why will with within without work would wow yeah yes yesterday yet
you your`;

// Everyday words, among them those that the tagger takes for names.
const UNSPACED = `智慧 索引 文明 明白 高峰 高潮 高效 高品質 高質量 安靜 安全 任務 周末 週末 周邊 周期 周年 方案 方法 黃金 白天 金融 金鑰
陸續 紀錄 許可 雷達 東西 上線 中心 城市 開源 雲端 太陽 美麗 青少年 長度 大力 全面 相關 進行 表示 目前 已經 可以 問題 情況 方面 時候
記者 報導 報道 認為 成為 沒有 需要 通過 其中 以及 有關 部分 之後 之前 今天 昨天 明天 時間 使用 開始 包括 位於 屬於 主要 謝謝 馬上
場合 必要 今日 今回 以上 以下 그리고 하지만 그래서 있다 있습니다 합니다 했습니다 했다 한다 것 우리 오늘 위해 대한`;

const ENGLISH_STEMS = new Set(ENGLISH.split(/\s+/).map(stemOf));
const UNSPACED_WORDS = new Set(fold(UNSPACED).split(/\s+/));

/** A folded word that is no name, and says nothing of a text's subject. */
export function isCommonWord(word: string): boolean {
  return (
    UNSPACED_WORDS.has(word) || (/^[a-z'’]+$/.test(word) && (ENGLISH_STEMS.has(stemOf(word)) || /n['’]t$/.test(word)))
  );
}
