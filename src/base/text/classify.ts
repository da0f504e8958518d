import { cue, opening } from "./cues.ts";
import { fold } from "./fold.ts";

const OPENING_LENGTH = 400;
export const GENERAL_TOPIC = "general";

/** English cues match the start of a word; the others match anywhere, in either Chinese script. */
type Cues<Label extends string> = Record<Label, [english: string, others: string]>;

const CATEGORY_CUES: Cues<Exclude<Category, "fact">> = {
  decision: [
    "decid|decision|agreed|we chose|settled on|going with|switch(?:ed|ing) to|from now on|we will use",
    "決定|決議|改用|改成|採用|拍板|定案|決めた|ことにした|결정|하기로",
  ],
  preference: [
    "prefer|i like|i love|i hate|i dislike|favou?rite|always use|never use|would rather",
    "偏好|喜歡|討厭|習慣|寧可|一律|好き|嫌い|好み|선호|좋아|싫어",
  ],
  problem: [
    "bug|error|fail|crash|broken|outage|regression|exception|timed out|does not work|doesn't work",
    "錯誤|失敗|故障|當機|崩潰|報錯|異常|壞了|エラー|不具合|障害|오류|실패|장애|버그",
  ],
  discovery: [
    "discover|turns out|turned out|found that|found out|root cause|learn(?:ed|t) that|realis|realiz",
    "發現|原來|根因|原因是|分かった|わかった|判明|発見|발견|알고 보니|원인은",
  ],
  event: [
    "released|deployed|shipped|launched|met with|happened|attended|yesterday|this morning",
    "上線了|發布了|發佈了|舉行|召開|參加|昨天|リリースした|開催|昨日|출시|개최|어제",
  ],
};

const TOPIC_CUES: Cues<string> = {
  deployment: ["deploy|release|rollback|docker|kubernetes|pipeline", "部署|上線|回滾|デプロイ|リリース|배포"],
  database: [
    "database|postgres|sqlite|mysql|mariadb|sql|schema|migration",
    "資料庫|数据库|資料表|データベース|데이터베이스",
  ],
  auth: [
    "auth(?:n|z|entic|oris|oriz|\\b)|oauth|login|sign-in|sso\\b|permission",
    "登入|登录|認證|驗證碼|權限|ログイン|認証|로그인|인증",
  ],
  security: ["security|vulnerab|encrypt|cve-|xss", "資安|漏洞|加密|脆弱性|セキュリティ|보안|취약점"],
  testing: ["tests?\\b|testing|flaky|coverage", "測試|テスト|테스트"],
  performance: [
    "performance|latency|cach(?:e|ing)|throughput|redis",
    "效能|性能|延遲|快取|缓存|キャッシュ|遅延|성능|캐시",
  ],
  api: ["api\\b|endpoint|graphql|webhook|grpc", "端點|接口|エンドポイント|엔드포인트"],
  frontend: ["frontend|css\\b|react\\b|vue\\b|layout|ui\\b", "前端|版面|畫面|フロントエンド|프론트엔드"],
  infrastructure: ["server|nginx|dns\\b|terraform|cluster|backup", "伺服器|服务器|機房|備份|サーバ|서버"],
  planning: ["roadmap|milestone|sprint|deadline|schedule", "時程|里程碑|排期|截止|締め切り|スケジュール|일정|마감"],
  meetings: ["meeting|standup|agenda|retrospective", "會議|開會|議事録|打ち合わせ|회의"],
  finance: ["invoice|billing|budget|pricing|payment", "報價|發票|預算|付款|採購|請求書|見積|予算|결제|예산|견적"],
  people: ["hiring|interview|onboarding|teammate", "招募|招聘|面試|入職|面接|채용|면접"],
  travel: ["flight|hotel|trip\\b|travel", "旅行|旅遊|出差|機票|出張|여행|출장"],
  health: ["doctor|allerg|medic|workout", "醫生|過敏|健康|病院|アレルギー|건강|병원"],
};

/** Picks the label with the most cues; the earlier in the table wins a tie. */
function detector<Label extends string>(cues: Cues<Label>): (folded: string) => Label | undefined {
  const labels = Object.keys(cues) as Label[];
  let pattern: RegExp | undefined;
  return (folded) => {
    pattern ??= new RegExp(
      labels.map((label) => `(${cue(opening(cues[label][0]), cues[label][1]).source})`).join("|"),
      "g",
    );
    const counts = labels.map(() => 0);
    // `matchAll` would copy the pattern for every text.
    for (let match = pattern.exec(folded); match; match = pattern.exec(folded))
      counts[match.indexOf(match[0], 1) - 1]! += 1;
    const most = Math.max(...counts);
    return most > 0 ? labels[counts.indexOf(most)] : undefined;
  };
}

const detectCategory = detector(CATEGORY_CUES);
const detectTopic = detector(TOPIC_CUES);

export function classify(text: string): { topic: string; category: Category } {
  const start = fold(text.slice(0, OPENING_LENGTH));
  return { topic: detectTopic(start) ?? GENERAL_TOPIC, category: detectCategory(start) ?? "fact" };
}

export const CATEGORIES = ["fact", "event", "decision", "preference", "problem", "discovery"] as const;

export type Category = (typeof CATEGORIES)[number];
