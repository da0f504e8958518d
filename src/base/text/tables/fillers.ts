import { termsOf } from "../analyser.ts";
import { fold } from "../fold.ts";

// Words that frame a question and say nothing of its subject. Rarity alone does not discount them: "why" is rare
// in a folder of documents, and in a chat it leads to other questions instead of answers.
const ENGLISH = `a about am an and any are as at be been being but by can could did do does for from had has have he her
him his how i if in into is it its many me might much my of on or our please she should so some than that the their
them then there these they this those to us was we were what when where which who whom whose why will with would you
your`;

const UNSPACED = `為什麼 為何 什麼時候 什麼 甚麼 怎麼樣 怎麼 怎樣 如何 哪一個 哪一種 哪一 哪裡 哪兒 哪些 哪個 哪種 哪 多少 是否
是不是 有沒有 何時 何種 何處 請問 我們 你們 他們 這個 那個 一下 誰 嗎 呢 吧 啊 的 了 是 我 你
でしょうか でしたか ですか ましたか ますか について どのような どのように どんな どちら どこ どれ どの だれ なぜ いつ 何
무엇인가요 무엇인가 무엇 입니까 인가요 습니까 어떻게 어디 언제 누구 어떤 무슨 얼마나 왜 나요 까요`;

export const ENGLISH_FILLERS: number[] = termsOf(ENGLISH);
export const UNSPACED_FILLERS: string[] = fold(UNSPACED).split(/\s+/);
