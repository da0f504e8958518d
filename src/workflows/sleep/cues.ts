import { cue } from "../../base/text/cues.ts";

export const ENGLISH_CLAUSE = "(?:^|(?<=[,;:] ))(?:(?:please|and|also|so|but|oh|ok|okay|btw|no|yes|just|actually),? )*";
export const CHINESE_CLAUSE = "(?:^|[,;:、 ])(?:請你?|麻煩|你要|你|也|還有|另外)?";

export const REMEMBER = cue(
  `${ENGLISH_CLAUSE}(?:remember(?! (?:me|when|how|what|to)\\b)|keep in mind|bear in mind|(?:don't|do not|never) forget(?! to)|` +
    "note to self|(?:make|take) a note|for (?:future reference|the record|the future)|" +
    "(?:save|store|memori[sz]e|write down) this(?= for later|:| to memory))",
  `${CHINESE_CLAUSE}(?:(?:幫我|給我|務必|一定要)?(?:記住|牢記|記下來?|記一下|記好)|備忘|切記)`,
  "覚えて(?:おいて|て|ください)|忘れないで|メモして|記憶して",
  "기억해|기억하세요|잊지 ?마|메모해|명심",
);

export const STANDING = cue(
  `${ENGLISH_CLAUSE}(?:(?:you (?:should|must) |make sure (?:you|to) |we )?(?:always|never)(?! (?:mind|seen|heard|had|got|been|done|thought|knew|here|there|an?|the|so|good|great|nice|happy|glad|fun|give up)\\b)(?= (?:“”|[a-z-]+(?<![^s]s|ed|[a-z]{3}ing| up))[ .])|` +
    "(?:don'?t|do not) ever|(?:don'?t|do not) .+ without (?:asking|checking|my)|(?:every|each) time you|whenever you|next time|when i say)|" +
    "from now on|going forward|from here on|in (?:the )?future,|as a rule|rule of thumb|(?:our|the team's) (?:rule|convention|policy) is|" +
    "in this (?:repo|repository|project|codebase)(?=, (?:we|use|always|never|all)| ?, not)",
  "^(?:請你?|那麼?)?(?:以後|今後|往後)(?!再|有空|有機會|的事)|從(?:現在|今天|今以後)(?:開始|起)|之後(?:所有|都|一律)|一律|" +
    "(?:千萬|永遠|絕對)(?:不要|別|不能|不可)|(?:^|[,:])(?:禁止|嚴禁)|(?:每次|凡是|任何).{2,24}都(?:要|得|用|必須|先)|" +
    "^下次.{2,}[先要請]|(?:規範|規矩|慣例|原則|規定)是|這個(?:專案|項目|倉庫)(?:都|一律)?用",
  "(?:今後|これから)は|必ず.+(?:して|すること|ください)|絶対に.+(?:ないで|ないこと|な$)|次回から",
  "앞으로는?|항상 .+(?:해|하세요|해줘|주세요|것)|절대.+(?:마|마세요|말 것)|반드시|다음부터",
);

export const PREFERENCE = cue(
  `(?:i(?: (?:really|much|generally|strongly|always|still))? prefer|${ENGLISH_CLAUSE}i(?: really)? (?:like|hate|dislike|can't stand|don't like|do not like))` +
    "(?! (?:it|that|this|these|those|them|you|your|the|how|what|him|her)\\b)|" +
    "i(?:'d| would) (?:much )?rather|i prefer (?:that|it when)(?= [a-z]+ [a-z]+)|i (?:always|never) want|my (?:preference|favou?rite [a-z ]+) is",
  "我(?:個人)?(?:比較|更|最|很|不太?|還是)?(?:喜歡|偏好|偏愛|討厭|傾向|寧可|寧願)[^,。!]{2,}|我希望你(?:每次|以後|都|總是)",
  "(?:が|の方が|のほうが)(?:好き|嫌い|好み|苦手)|を好み",
  "선호(?:해|합니|한다)|[을를] (?:더 )?(?:좋아|싫어)(?:해|합니|한다)",
);

export const HABIT = cue(
  "i (?:usually|normally|typically|tend to|mostly)|i (?:always|never) (?:use|work|write|run|read|review)",
  "我(?:平時|平常|通常|一般|習慣|向來|一向)",
  "(?:私|僕)は(?:普段|いつも|たいてい)",
  "(?:저는|나는) (?:보통|주로|평소|항상)",
);

export const IDENTITY = cue(
  "my name is|(?:^|please |just )call me(?! (?:back|when|if|at|later))|my (?:time ?zone|pronouns|native language) (?:is|are)|i live in|i work (?:at|for|as)|" +
    "i(?:'m| am) (?:allergic|vegetarian|vegan|based in|(?:an?|the) (?:[a-z-]+ ){0,3}(?:engineer|developer|designer|scientist|manager|student|teacher|researcher|writer|lead))",
  "^我叫(?![你他她])|我的名字(?:是|叫)|叫我.{1,6}就[好行]|我對.{1,8}過敏|我住在|我吃素|我是.{0,10}(?:工程師|設計師|經理|學生|老師|研究員|組長|負責人)|我是做.{1,8}的",
  "私の名前は|と申します|と呼んで|アレルギーが",
  "[제내] 이름은|라고 불러|알레르기가",
);

export const EQUIPMENT = cue(
  "my (?:laptop|machine|computer|editor|shell|os|gpu) (?:is an?|has|runs)|i(?:'m| am) on (?:an? )?(?:mac[a-z]*|windows|linux|ubuntu)",
  "我(?:的|用的)(?:電腦|筆電|筆記本|機器|系統|編輯器|顯卡)是",
  "私の(?:pc|パソコン|マシン)は",
  "[제내] (?:컴퓨터는|노트북은)",
);

export const DECISION = cue(
  "(?:we|the team)(?:'ve| have| has)?(?: (?:finally|all|just|also))? (?:decided|agreed|chose|chosen|settled on|switched|migrated|moved (?:from|to)|no longer use)|" +
    "we(?:'re| are) (?:going with|switching|standardi[sz]ing|sticking with)|we(?:'ll| will) (?:use|go with)|i(?:'ve| have)? decided (?:to (?:use|switch|drop|keep|adopt|move)|on|that)|" +
    "^decision(?=:)|(?:the|our) decision is|let's (?:settle|standardi[sz]e) on",
  "(?:我們|咱們|團隊|大家|會上|最終|最後)(?:已經|最終|最後)?(?:決定|約定|敲定|決議|商定)|^(?:決定|決議)|我決定(?:改?用|採用|把)|(?:會議|開會)結論|就這麼定|(?:拍板|定案|敲定)了|" +
    "(?:改用|遷移到|遷到|換成 ?[a-z])[^,。]{2,20}了|我們(?:已經)?(?:不再?用|改用|採用)",
  "ことに(?:した|しました|決めた|決めました|なった|なりました)|に(?:決めた|決めました|決定した|決定しました)|に切り替え(?:た|ました)",
  "기로 (?:했|결정했|하였)|[로을를] 결정했|로 (?:바꿨|변경했|전환했)",
);

/** Opens a correction; what is right follows it. */
export const CORRECTION = cue(
  "^(?:no[,.] )?(?:that's|that is|you're|you are) (?:wrong|incorrect|not right)|^correction(?=:)|^actually,(?= .+, not )|i (?:already )?told you",
  "^(?:不對|不是這樣|你?[搞弄記]?錯了|更正|糾正)(?:一下)?|跟你說過了?",
  "^(?:違います|違う|訂正)|そうではなく",
  "^(?:아니요|틀렸어요?|정정)",
);

export const PROHIBITION = cue(
  "never|don'?t|do not|avoid|stop|must not",
  "不要|別|禁止|嚴禁|不能|不可|不准",
  "ないで|ないこと|禁止",
  "지 ?마|말 것|금지",
);

export const QUESTION = /[?？]\s*$|(?:[吗嗎呢]|[でま]すか|까요|나요|습니까)[。.]?$/;

/** Unsettled, supposed or only for the moment. */
export const TENTATIVE = cue(
  "maybe|perhaps|might|not sure|^if|what if|suppose|^(?:how )?(?:should|could|can|do|does|did|is|are|would) (?:we|you|i|it)|for now|right now|this time|this once|today|tonight|temporarily|yet",
  "也許|或許|可能|說不定|不確定|如果|假如|假設|要是|要不要|是不是|還沒|尚未|暫時|先不|這次先|今天先|再看看|再說",
  "かもしれ|もし|とりあえず|今回は|今日は|まだ",
  "아마|만약|일단|이번만|오늘은|아직",
);

/** The words are someone else's, or material to work on. */
export const REPORTED = cue(
  "(?:page|site|website|docs?|documentation|article|e-?mail|output|readme|file|tool|post|comment|he|she|they)(?: [a-z]+){0,3} (?:says?|said|reads|wrote|states|returned|printed)|" +
    "translate|proofread|rephrase|rewrite this|summari[sz]e this|write (?:a|an|me a) (?:story|poem|song|dialogue)|pretend|role-?play",
  "(?:網頁|網站|文件|文檔|文章|郵件|信|輸出|頁面|工具|他|她)[上裡中]?面?(?:寫著|寫道|說|顯示|返回|回傳)|翻譯|翻成|潤飾|潤色|假裝|扮演",
  "と書いてあ|翻訳して",
  "라고 (?:적혀|써|쓰여)|번역해",
);

/** About how the agent talks, which does not depend on the project. */
export const MANNER = cue(
  "reply|replies|respond|talk|answers?|explain|explanations?|spelling|tone|speak|preambles?|all (?:my )?projects|every project",
  "回覆|回复|回答|對話|交流|解釋|語氣|稱呼|所有(?:專案|項目)",
  "返事|返信|敬語",
  "답변|대답|존댓말",
);

export const LOCAL = cue(
  "(?:this|the|our) (?:repo|repository|project|codebase|service|app|team)|here",
  "(?:這個|本|我們的)(?:專案|項目|倉庫|服務)|這裡",
  "この(?:プロジェクト|リポジトリ)",
  "이 (?:프로젝트|저장소)",
);

/** Weaker hints: enough to ask a model, not to store anything by rule. */
export const HINT = cue(
  "remember|forget|always|never|ever|must|prefer[a-z]*|decid[a-z]+|decision|agreed|final|conventions?|polic(?:y|ies)|rules?|instead|rather|no longer|any ?more|" +
    "switch(?:ed|ing)|replaced?|renamed|moved|changed to|actually|wrong|mistake|because|caused?|important|careful|beware|gotcha|pitfall|workaround|only|" +
    "owns?|owner|owned|responsible|deprecated|required?|has to|make sure|(?:don't|do not) (?:use|touch|like|want)|you keep|i want|we use|i use|i work|i(?:'m| am) an?|(?<=, )not",
  "記[住得下]|別忘|以後|今後|下次|每次|總是|永遠|必須|一定要|只能|不能|不要|都要|都用|統一|盡量|喜歡|偏好|習慣|希望|決定|決議|結論|約定|規[範矩定則]|改[用成為走]|換成|不再|不用|" +
    "就[選用]|原因|因為|導致|教訓|坑|注意|重要|負責|不對|錯了|不是.+是|,不是|我是|我在|我的.{1,6}是|我.{0,6}不(?:上班|吃|喝|會)",
  "覚え|忘れ|今後|いつも|必ず|絶対|好き|嫌い|決め|決定|方針|ルール|原因|注意|変更|ではなく|担当",
  "기억|잊지|앞으로|항상|절대|반드시|좋아|싫어|결정|규칙|원인|주의|변경|아니라|담당",
);
