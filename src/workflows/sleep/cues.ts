// Classes of words. None of them decides anything: each is one feature, which `bench/fit-library.ts` weighs.
// They are tested on folded text, in which “” stands for a quotation or a span of code.
import { cue } from "../../base/text/cues.ts";

/** Where an English clause begins, after the small words that may open it. */
const CLAUSE =
  "(?:^|(?<=[,;:] )|(?<=\\b(?:and|but|so) ))(?:(?:please|and|also|so|but|ok|no|yes|just|actually|then),? )*";
const TONGUE = "english|chinese|japanese|korean|spanish|french|german|portuguese|russian";

export const CUES = {
  always: cue(
    `(?:${CLAUSE}|\\b(?:should|must|to|you|we|please|first) )(?:always|never)(?= |\\W*$)(?! (?:mind|the|an?|so)\\b)|i (?:always|never) (?:want|use)|(?:before|after) (?:every|each)|(?:\\w+n'?t|not) (?:\\S+ ){0,6}ever|(?:whenever|(?:every|each) ?time) you|unless i|at all times|wherever (?:possible|\\w+ can)`,
    "^禁止|一律|[前後]一定要|千萬|凡是|統一[使採用放]|(?:總是|永遠|始終|絕對)(?:不?要|不能|別|使?用|保持)|每次.{0,20}(?:都要|都得|都用|必須|請|先)",
    "(?<![正非通異])常に|必ず|毎回|いつも|絶対",
    "항상|절대|반드시|매번",
  ),
  henceforth: cue(
    "from (?:now|here) on|going forward|^in (?:the )?future|for future reference|next time|(?:use|want|support) .+ any ?more|no longer (?:use|want|support|allow)|as a rule",
    "(?<![了完])以後(?!再)|今後|往後|下次|不再(?:[使採]?用|需要|支)|從(?:現在|今)",
    "これからは|次回(?:から|は)",
    "앞으로|다음부터",
  ),
  every: cue(
    `${CLAUSE}(?:every|each|all|any)(?! of| the| our| my) (?:\\S+ ){1,4}(?:should|must|needs? to|ha(?:s|ve) to)`,
    "(?:所有|每一?個|任何).+都(?:必須|應|要|得|不)",
    "(?:すべて|全て).+(?:べき|ること)",
    "모든.+해야",
  ),
  ought: cue(
    "should(?:n'?t)?|must(?:n'?t)?|needs? to|ha(?:s|ve) to|supposed to|make sure|ensure",
    "應該|應當|必須|務必|一定要|都要|只能|(?<![不只])需要",
    "べき|ように|ること(?!に)|ください",
    "해야|하세요|주세요",
  ),
  generic: cue("^(?!this|it's)(?:\\w+ )?\\w+[^s\\W]s (?:should|must)", "^[^,。我你這那]{2,8}應該", "べき"),
  forbids: cue(
    `${CLAUSE}(?:(?:we|you) )?(?:(?:don'?t|do not)(?! (?:know|think|see|have|understand|worry|forget))|never(?! mind)|stop|avoid|no need)|(?:should|must) ?(?:not|n'?t)|don'?t want|without asking`,
    "禁止|不要|(?<![特分區級類個識])別(?![人的忘にの])|不准|不需要|不用|無需|不想",
    "ないで|ないこと|やめて|不要|控え",
    "지 ?마|말 것|금지",
  ),
  wants: cue("(?:i|we)(?: \\w+)? (?:want|need)|i'?d like", "我希望|我想|我要", "たい|ほしい|欲しい", "싶어|원해"),
  prefers: cue(
    `(?:i|we)(?:'d| would)?(?: \\w+ly| much)? (?:prefer|rather)|${CLAUSE}i(?: really| don'?t| do not)? (?:like|love|hate|dislike)(?! (?:the|your|how|what)\\b)|my favou?rite`,
    "喜歡|偏好|偏愛|討厭|傾向|寧可|寧願",
    "好き|嫌い|好み|苦手|を優先",
    "선호|좋아(?:해|합니|한다)|싫어",
  ),
  decided: cue(
    "(?:we|i|team)(?:'ve| have| has)?(?: \\w+)? (?:decided|agreed|cho+sen?d?|settled|standardi[sz]ed|switched|migrated)|we moved (?:from|to)|decision(?=:| is)|we(?:'re| are) (?:(?:going|sticking) with|switching)",
    "決定|決議|約定|敲定|拍板|定案",
    "ことに(?:し|な|決)|に決|に切り替え(?:た|ました)",
    "기로 (?:했|하)|결정|전환했|바꿨",
  ),
  adopts: cue(
    `${CLAUSE}(?:(?:let'?s|we|we'll|we're|we are|i|always|never|only|don'?t|do not|should) )*(?:us(?:e|ing)|go with|stick (?:to|with)|switch)`,
    "(?:用|用的 ?是|換成|改成|遷移到) ?[a-z@“]",
    "[a-z”] ?(?:[をは]使|にし[てま])",
    "사용|[을를] (?:써|쓰)",
  ),
  uses: cue(
    `${CLAUSE}(?:we(?: only| now| don'?t| do not|'re| are|'ll| will)? us(?:e|ing)|(?:let'?s|we'll) (?:go|stick) with)|(?:project|repo|codebase|team) uses`,
    "我們?(?:的?(?:項目|專案|團隊))?使?用的 ?是|^我們(?:的?(?:項目|專案|團隊))?[只都不]?使?用",
    "(?:プロジェクト|うち)では.+を使",
  ),
  contrasts: cue(
    "instead|no longer|rather(?= than)|(?<=, |and |but )not",
    "而不?是|而非|,不[是要]|代替|取代|改用|換成",
    "ではなく|じゃなくて",
    "대신|말고",
  ),
  only: cue("only", "只|才", "のみ|だけ", "만 "),
  reminds: cue(
    `${CLAUSE}(?:remember(?! (?:me|when|how|what)\\b)|(?:keep|bear|have) in mind|note(?= that|:)|fyi|important(?=:)|(?:don'?t|do not|never) forget)|for the record`,
    "記住|牢記|切記|記一下|注意",
    "覚えて|忘れないで|留意",
    "기억해|잊지 ?마|명심",
  ),
  norm: cue(
    "(?:our|the|by) (?:\\w+ )?(?:convention|policy|principle|standard)(?= is|,|$)|source of truth for|on purpose|by design|deliberately|^in this (?:repo|project|codebase)",
    "(?:規範|規矩|規定|慣例|原則)是|是(?:唯一的?)?標準|為(?:準|標準)",
    "ルール|方針|規約",
    "규칙|원칙",
  ),
  self: cue(
    "my (?:name|(?:\\w+ )?(?:user|username|account)|time ?zone|pronouns|laptop|machine|doctor|manager|editor|shell|os|gpu) (?:is|are|has|runs)|call me|i (?:now )?(?:live|work) (?:in|at|for|as)|i(?:'ve| have)? moved to|i(?:'m| am) (?:an? (?:\\w+ ){0,2}\\w+(?:er|or|ist|ent|ect|lead)|on (?:an? )?(?:mac\\w*|windows|linux)|based|allergic|veg\\w+)",
    "我(?:叫|住在|搬到|吃素|對.{1,8}過敏|是.{0,10}[師員生理長])|我的(?:名字|電腦|筆電|系統|編輯器)|叫我|環境[是は]",
    "私の(?:名前|pc|パソコン)|と申します|と呼んで|アレルギー",
    "[제내] (?:이름|컴퓨터|노트북)|라고 불러|알레르기",
  ),
  habit: cue(
    "(?:i|we) (?:usually|normally|typically|generally|tend to|mostly)",
    "我們?(?:平時|平常|通常|一般|習慣|一向)|^平[時常]",
    "普段|たいてい",
    "보통|주로|평소",
  ),
  manner: cue(
    `(?:reply|respond|answer|speak|talk|write|explain)(?: \\S+){0,3} in (?:\\w+ )?(?:${TONGUE})|(?:don'?t|do not|never|stop|without|no need to)(?: keep)? ask(?:ing)?|ask me (?:before|first)|emojis?|(?:be|answers?|repl(?:y|ies)) (?:more )?(?:concise|brief|short)|apologi[sz]\\w+`,
    "[中英日]文|問我|跟我確認|emoji|簡潔|語氣",
    "日本語で|英語で|(?:質問|確認).{0,6}(?:ないで|不要|控え)|敬語",
    "한국어로|영어로|존댓말|묻지",
  ),
  process: cue(
    "commit\\w*|push\\w*|prs?|merg\\w+|rebas\\w+|branch\\w*|tests?|changelog|lint\\w*|releas\\w+|deploy\\w*|comments|director(?:y|ies)|folders?",
    "提交|推送|分支|測試|註釋|注釋|部署|發布|目錄",
    "コミット|テスト|コメント|デプロイ",
    "커밋|테스트|배포",
  ),
  cause: cue(
    "root cause|lessons? learn\\w+|gotcha|pitfall",
    "根本原因|根因|教訓|踩過的坑",
    "原因は|落とし穴",
    "원인은|교훈",
  ),
  reason: cue("because|since|so that|otherwise", "因為|否則|不然", "ので|から$|ため", "때문"),
  we: cue("we|our|we'\\w+|the team", "我們|咱們|團隊", "うち|私たち|チーム", "우리"),
  condition: cue(`${CLAUSE}(?:if|when|before|after)`, "如果|的時候|時,|之[前後]", "場合|際|とき|たら|れば", "만약|때"),
  passing: cue(
    "(?<!from |is |are |we )now(?! (?:own|use|live|work|depend))|today|tonight|this time|temporar\\w+|currently|yet",
    "(?<!從)現在(?!改?[由是用住在])|今天|這次|暫時|先[不別]|目前",
    "今回|今日|とりあえず",
    "지금|오늘|일단",
  ),
  hedge: cue(
    "maybe|perhaps|might|probably|wonder\\w*|not sure|i (?:think|guess|feel|thought)|seems?|looks? like|suppose|what if|(?<!i )would(?! rather)|could",
    "也許|或許|可能|好像|不確定|不知道|假如|假設|覺得",
    "かも|思[ういえ]|よう[だで]",
    "아마|것 같",
  ),
  errand: cue(
    `${CLAUSE}(?:(?:let'?s|can (?:you|we)|could (?:you|we)) (?:also |please )?)?(?:add|fix|create|make(?! sure)|update|remove|delete|revert|implement|write|run|check|look|show|tell|explain|review|try|read|summari[sz]e|give|find|investigate|start|commit|go ahead|continue)`,
    "幫我|看看|看一下|參考|修復|添加|增加|編寫|實現",
    "修正して|追加して|実装して|見て",
    "고쳐|추가해",
  ),
  story: cue(
    "(?:i|you|it|that|this|they) (?:just |already |also )?(?:(?!decided|need)\\w{2,}ed|did(?:n'?t)?|was|were|got|ran|saw|said|made|had)|i (?:see|have|get)",
    "我發現|我已經|你已經",
  ),
  screen: cue(
    "buttons?|pages?|display\\w*|show(?:s|n|ing)?|click(?:s|ed|ing)?|colou?rs?|icons?|labels?|modal|ui|screen",
    "顯示|按鈕|點擊|頁面|顏色",
    "ボタン|表示|画面",
  ),
};

/** The verb after "always" has a subject, and so tells what happens. */
export const DESCRIBES = cue("(?:always|never) (?:\\w+(?:[^s\\W]s|ed)|been|seen|had|got)");

export const ASKS = cue(
  `(?<=, )(?:why|how|what|which)(?: \\w+)? (?:are|is|do|does|did)|^(?:(?:and|but|so|also|ok|hmm|wait),? )*(?:why|how|what(?! (?:i|we) )|what'?s|where|which|who|(?:did|does|is|are|was|were|has|can|could|would|should|will)(?:n'?t)? (?:you|we|i|it|that|this|there|the)|(?:do|have) (?:you|we|i))|\\?\\W*$`,
  "\\?\\s*$|為什麼|為啥|(?<!想)怎麼(?!.{1,2}就)|如何|是否|是不是|要不要|[嗎呢](?:$|[,.。])",
  "なんで|なぜ|どうして|[でま]すか|ましたか",
  "(?:까요|나요|습니까)\\W?$",
);

/** A question that is a polite order. */
export const REQUESTS = cue("(?:can|could|would) (?:you|we)", "可以.+嗎|能不能", "くれませんか|もらえますか");

export const OBJECTS = cue(
  "^(?:no|nope|stop|wait|actually)|wrong|incorrect|not (?:right|correct|what)|i (?:already )?(?:told|asked) you|i said",
  "^不[對是,]|錯了|錯誤的|我說了|說過",
  "違[ういっ]|^ちょっと待",
  "^아니|틀렸",
);

/** It asks to have something written into the agent's instructions or memory. */
export const CODIFIES = cue(
  "(?:add|create|make|write|update|record|document|put|save)(?: \\S+){0,5} @?(?:rule|(?:claude|agents|gemini)\\.md|(?:to|in) (?:your )?memory)|remember (?:this|that)",
  "(?:寫|加|記|更新)[到進入]? ?(?:claude\\.md|agents\\.md|規則|記憶)|記住",
  "(?:claude\\.md|ルール) ?に|覚えて",
  "기억해",
);

/** In the agent's reply. */
export const AGREES = cue(
  "^\\W*(?:agreed|i agree|understood|got it|good (?:point|call)|fair enough|(?:that )?makes sense)",
  "^(?:明白|了解)",
  "承知",
);
export const PROMISES = cue(
  "from now on|going forward|in (?:the )?future|i(?:'ll| will) (?:always|never|remember|keep (?:that|this) in mind)|noted",
  "以後|今後|記住了",
  "앞으로",
);

/** The user says that it holds outside this project. */
export const EVERYWHERE = cue(
  "(?:all|every|any|across)(?: of)?(?: my| our| the)? (?:projects?|repos?|repositor(?:y|ies)|codebases?)|global (?:rule|preference)|(?:no matter|regardless of|whatever|whichever)(?: which| what| the)? (?:project|repo)|wherever (?:i|we|you) work",
  "(?:所有|任何|每一?個|全部|哪個)的?(?:專案|項目|倉庫)|全域規則|全局規則",
  "(?:すべて|全て|どの)の?プロジェクト",
  "모든 프로젝트",
);

/** The words are someone else's, or material to work on. */
export const REPORTED = cue(
  "(?:page|site|website|docs?|documentation|article|e-?mail|output|readme|file|tool|post|comment|he|she|they)(?: [a-z]+){0,3} (?:says?|said|reads|wrote|states|returned|printed)|" +
    "used to (?:say|tell)|(?:old|former|previous|last) (?:\\w+ ){1,3}(?:said|told)|translate|proofread|rephrase|rewrite this|summari[sz]e this|write (?:a|an|me a) (?:story|poem|song|dialogue)|pretend|role-?play",
  "(?:網頁|網站|文件|文檔|文章|郵件|信|輸出|頁面|工具|他|她)[上裡中]?面?(?:寫著|寫道|說|顯示|返回|回傳)|以前.{0,8}[常總老]是?說|翻譯|翻成|潤飾|潤色|假裝|扮演",
  "と書いてあ|翻訳して",
  "라고 (?:적혀|써|쓰여)|번역해",
);
