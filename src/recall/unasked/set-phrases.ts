import { fold } from "../../base/text/fold.ts";

// Thanks, greetings, assent and "go on": what anyone says, whatever the work. English has its common words besides.

const SPACED = `thx ty cheers yep yup nope alright perfect awesome excellent cool fine right correct exactly continue proceed
ahead carry resume lgtm done appreciate appreciated help helpful job worked works looks sounds morning afternoon evening night
bye goodbye welcome got understood agreed amazing brilliant wonderful wait stop hmm pls plz kindly everything rest remaining
gracias muchas muchísimas por favor sí vale bueno buenos buenas días tardes hola perfecto continúa continua sigue adelante ayuda tu su la el de nada muy bien está
merci beaucoup oui non bonjour bonsoir salut parfait très d'accord continuez continuer peux pouvez s'il te vous plaît pour ton votre aide c'est bon ça marche vas y
danke dank vielen schön sehr bitte ja nein gut guten morgen hallo weiter mach super alles klar für die deine hilfe das passt
obrigado obrigada muito sim não olá bom dia ótimo pode pela ajuda grazie mille sì ciao va bene prego perfetto per l'aiuto
bedankt dankjewel graag tack takk kiitos dziękuję dzięki bardzo teşekkürler teşekkür ederim tamam terima kasih lanjut cảm ơn bạn tiếp tục
спасибо большое да нет привет хорошо отлично продолжай пожалуйста за помощь дякую شكرا شكرًا جزيلا نعم धन्यवाद शुक्रिया`;

const UNSPACED = `非常 十分 謝謝 多謝 感謝 謝了 感恩 辛苦 麻煩 拜託 不客氣 不好意思 抱歉 對不起 你好 您好 早安 午安 晚安 早上好 再見 好的 好了 好啊 很好 太好 太棒 很棒 不錯 完美
沒問題 沒關係 沒錯 是的 對的 收到 明白 了解 瞭解 知道 可以 就這樣 這樣 繼續 接著 開始吧 下一步 幫忙 幫助 幫我 請 您 怎麼辦 怎麼做 應該 該 再試 試試 一次 看看 大家
有難う 有り難う 御座います お願い 宜しく 致します お疲れ様 お疲れ ご苦労様 お世話 了解 承知 大丈夫 続けて 続き 進めて 助かり 助かった 本当に 失礼 申し訳 完璧 下さい 教えて 良い 分かり 感謝 引き続き 先ほど 対応 確認
オッケー オーケー サンキュー
감사 고맙 고마워 정말 너무 대단히 수고 안녕 부탁 계속 진행 알겠 좋아 좋습 괜찮 죄송 미안 도와 도움 완벽 그럼 이건 이거 이제 해야 하면 할까 될까 되나 드립니다 드려요 합니다 습니다 입니다 하세요 하셨 주세요 주셔서 해줘 해요 어요 해 네 예 응 잘 요
ขอบคุณ ครับ ค่ะ มาก สวัสดี ต่อ`;

const WORDS = new Set(fold(SPACED).split(/\s+/));
const RUNS = new RegExp(
  fold(UNSPACED)
    .split(/\s+/)
    .sort((a, b) => b.length - a.length)
    .join("|"),
  "g",
);

export function isSetWord(folded: string): boolean {
  return WORDS.has(folded);
}

/** Marks the set phrases of a folded text in a script without spaces, and its hiragana, which is mostly grammar. */
export function markSetPhrases(folded: string, mask: Uint8Array): void {
  for (const { 0: run, index } of folded.matchAll(RUNS)) mask.fill(1, index, index + run.length);
  for (const { 0: run, index } of folded.matchAll(/[\u3041-\u309f]+/g)) mask.fill(1, index, index + run.length);
}
