import { cue, opening } from "./cues.ts";

/** English cues match the start of a word; the others match anywhere, in either Chinese script. */
type Cues = Record<string, [english: string, others: string]>;

const EMOTIONS: Cues = {
  vul: ["vulnerable\\b|helpless|insecure about", "脆弱|無助|心細い"],
  joy: ["happy|joy|delight|glad\\b", "開心|高興|快樂|喜悅|嬉しい|기쁘|행복"],
  fear: ["afraid|scared|fear|terrif", "害怕|恐懼|嚇壞|怖い|무섭|두렵"],
  trust: ["trust|rely on|count on", "信任|信賴|靠得住|信頼|신뢰"],
  grief: ["grie[fv]|mourn|heartbroken|sad\\b", "悲傷|難過|哀悼|傷心|悲しい|슬프"],
  wonder: ["amaz|awe\\b|marvel", "驚嘆|讚嘆|不可思議"],
  rage: ["furious|angry|rage\\b|outrage", "憤怒|生氣|氣死|火大|怒り|화가"],
  love: ["love|adore", "熱愛|深愛|我愛|大好き|사랑"],
  hope: ["hope", "希望|期盼|盼望|희망"],
  despair: ["despair|hopeless", "絕望|心灰意冷|절망"],
  peace: ["peaceful|calm\\b|serene", "平靜|安寧|踏實|穏やか"],
  relief: ["relie[fv]", "鬆了一口氣|鬆一口氣|放心|如釋重負|ほっと|다행"],
  humor: ["funny|hilarious|laugh|haha|joke", "好笑|哈哈|幽默|笑死|ㅋㅋ"],
  tender: ["tenderly|tenderness|gently", "溫柔|心疼|優しい"],
  raw: ["to be honest|honestly|frankly", "老實說|坦白說|說實話|正直|솔직히"],
  doubt: ["doubt|not sure|unsure|sceptic|skeptic", "懷疑|不確定|存疑|의심"],
  anx: ["anxi|worr[iy]|nervous", "焦慮|擔心|緊張|不安|心配|걱정"],
  exhaust: ["exhausted|tired|burn(?:ed|t) out", "疲憊|好累|累壞|筋疲力盡|疲れ|피곤"],
  convict: ["convinced|firmly believe", "堅信|深信|確信|확신"],
  passion: ["passion", "熱情|熱衷|情熱|열정"],
  warmth: ["heartwarming|warmth|kindness", "溫暖|暖心|貼心|따뜻"],
  curious: ["curio|intrigu", "好奇|想知道|気になる|궁금"],
  grat: ["grateful|thank|appreciat", "感謝|感激|謝謝|ありがと|감사"],
  frust: ["frustrat|annoy|fed up", "沮喪|挫折|煩死|受夠|イライラ|짜증"],
  confuse: ["confus|puzzl|baffl", "困惑|搞不懂|不明白|混乱|헷갈"],
  satis: ["satisf|pleased|proud", "滿意|欣慰|自豪|満足|만족"],
  excite: ["excit|thrill|can't wait", "興奮|激動|迫不及待|ワクワク|설레"],
  determ: ["determined|resolved to", "決心|下定|堅持|決意|결심"],
  surprise: ["surpris|unexpected|astonish", "驚訝|沒想到|出乎意料|驚い|놀랐"],
};

const FLAGS: Cues = {
  DECISION: [
    "decid|decision|agreed|we chose|settled on|going with|switch(?:ed|ing) to",
    "決定|決議|改用|改成|拍板|定案|決めた|ことにした|결정|하기로",
  ],
  ORIGIN: ["founded|first time|the beginning|was born|originat", "創立|創辦|起源|第一次|首次|誕生|初めて|처음"],
  CORE: ["principle|fundamental|we believe|core value|must never", "原則|信念|核心價值|宗旨|底線|원칙"],
  SENSITIVE: ["confidential|salary|diagnos|password|do not share", "機密|保密|薪資|病歷|密碼|隱私|機密|기밀|비밀"],
  PIVOT: ["turning point|breakthrough|pivot|changed everything", "轉折|轉捩點|轉型|重大突破|転機|전환점"],
  GENESIS: ["led to|gave rise|grew into|inspired", "催生|促成|演變成|由此產生|きっかけ|계기"],
  TECHNICAL: [
    "api\\b|database|deploy|server|algorithm|cach(?:e|ing)|schema|latency|bug\\b|config",
    "資料庫|数据库|部署|伺服器|服务器|演算法|算法|快取|缓存|程式碼|代码|サーバ|デプロイ|서버|배포",
  ],
};

function detector(cues: Cues): (folded: string, most: number) => string[] {
  const patterns = Object.entries(cues).map(
    ([code, [english, others]]) => [code, new RegExp(cue(opening(english), others), "g")] as const,
  );
  // A long text touches on everything once, so it needs a cue for every few thousand characters.
  return (folded, most) =>
    patterns
      .map(([code, pattern]) => ({ code, count: [...folded.matchAll(pattern)].filter((cue) => !isDenied(cue)).length }))
      .filter(({ count }) => count > folded.length / 2_000)
      .sort((a, b) => b.count - a.count)
      .slice(0, most)
      .map(({ code }) => code);
}

function isDenied({ input, index }: RegExpExecArray): boolean {
  return /(?:\bnot |n't |\bnever |[不没别未][太很有用]?)$/.test(input.slice(Math.max(0, index - 7), index));
}

export const emotionsOf = detector(EMOTIONS);
export const flagsOf = detector(FLAGS);
