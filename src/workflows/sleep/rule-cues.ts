// How people lay down rules while they work, and the marks of words that end with the task at hand.
// Each is tested on folded text, in which “” stands for a quotation or a span of code.
import { cue } from "../../base/text/cues.ts";
import { CHINESE_CLAUSE, ENGLISH_CLAUSE } from "./cues.ts";

const MODAL = "(?:should(?:n'?t)?|must(?:n'?t)?|needs? to|ha(?:s|ve) to)";
const NO = "(?:don'?t|do not)";
const WE =
  "(?:(?:let'?s|we(?: should| need to| want to|'ll)?|you (?:should|need to|must)|i(?: want|'d like)(?: you)? to) )?(?:just |only |please )?";
/** The start of a name: not an article, a pronoun or a flag. */
const NAME =
  "(?!(?:the|[a-z]|an|option|it|this|that|these|those|them|my|your|our|some|any|more|what\\w*|same|of)\\b)(?:[a-z@]\\S*|“”)";
const LATIN = " ?[a-z@“]";
const TONGUE = "(?:[簡繁]體)?(?:中文|英文|英語|日文|日語)";

/** An obligation that is said to hold every time, or for a whole class of things. */
export const UNIVERSAL = cue(
  [
    `(?:${MODAL}|make sure|ensure|want|please)(?: \\S+){0,12}?,? (?:always|never)(?= [a-z“])(?! (?:have|had|works?|fails?|gets?|shows?|returns?)\\b)`,
    `(?:${MODAL}|${NO}(?! (?:think|see|know|remember)))(?: \\S+){0,12}? (?:ever|in all cases|at all times|every time|under any circumstances)`,
    "to (?:first )?(?:always|never) (?!(?:in|on|for|and|or|so|when)\\b)[a-z]+",
    `${ENGLISH_CLAUSE}(?:${NO} [^,]+ unless (?:i|asked|explicitly)|(?:i|we) want (?:all|every) (?!of |the )(?:\\S+ ){1,3}to)`,
    `${ENGLISH_CLAUSE}(?:when(?:ever)?|before|after) [^,]+ (?:always|never)(?= [a-z]+(?<![^s]s|ed|ing) )`,
    `${ENGLISH_CLAUSE}(?:each|every|all|any) (?!of |the |this |that |i |you |we )(?:\\S+ ){1,4}${MODAL}`,
    "[a-z]{3,}, (?:always|every time)(?=[.!]?$)",
  ].join("|"),
  "(?:所有|全部|每一?個|任何)[^,。]{1,20}(?:都(?:必須|應該|應當|要|得|不要|不能)|必須)|統一(?:使?用|採用|放)|(?:始終|總是|永遠|一直)(?:要|使?用|保持)|每次[^,。]{2,20}[前後時](?:都|要|請|先|必須)",
  "(?:常に|毎回|いつも).+(?:てください|ること|てほしい|て欲しい|して$)",
  "(?:매번|모든).+(?:해야|하세요|해줘)",
);

/** How the agent should talk, and when it should ask. */
export const CONDUCT = cue(
  [
    `(?:${NO}|never|stop|no need to)(?: keep)? ask(?:ing)? (?:me )?(?:for (?:my )?(?:permission|confirmation|approval)|to confirm|before|whether|if i|every|questions)`,
    "without asking(?: me)?(?=[,.!]|$| first| for (?:permission|confirmation))|(?:ask|check with) me before",
    `${ENGLISH_CLAUSE}(?:reply|respond|answer|speak|talk|write (?:\\w+ ){1,2})(?: ?to me| ?me)? ?in (?:\\w+ )?(?:english|chinese|japanese|korean|spanish|french|german|portuguese|russian)`,
    `(?:no|${NO} (?:use|add|put|want)|stop (?:using|adding)) (?:any |more )?(?:emojis?|(?:code |inline |unnecessary )?comments(?=[,.!]|$| in (?:the )?code))|stop apologi[sz]ing`,
  ].join("|"),
  `(?:用|使用|以)${TONGUE}來?(?:[跟和與給]我)?(?:回答|回覆|回复|對話|交流|溝通|說話|寫?註釋|寫?注釋)|${CHINESE_CLAUSE}(?:說|講)${TONGUE}|(?:註釋|注釋|提交信息|回答|回覆|回复)[^,。]{0,10}(?:用|改成|改為|寫成)${TONGUE}`,
  "(?:不要|不用|不需要|無需|別)再?(?:每次)?(?:問我|詢問|[跟和向]我確認)|(?:不要|不需要|別)再?(?:使?用|加)? ?(?:emoji|表情)",
  "(?:日本語|英語)で(?:答え|回答|返答|返信|応答|話し)|(?:確認|許可)[はもを](?:不要|いらな|取らな)|質問[はを].{0,4}(?:控え|しないで)",
  "(?:한국어|영어)로 (?:답|대답|말)|묻지 ?마",
);

/** What a team does, or what its work runs on, said as a fact. */
export const CONVENTION = cue(
  [
    `${ENGLISH_CLAUSE}(?:we(?: only| don'?t| do not)? use|we(?:'re| are)(?: not)? using|(?:this|our|the) (?:project|repo|codebase|team) (?:uses|is using|doesn'?t use)) ${NAME}`,
    `${ENGLISH_CLAUSE}we(?: only| don'?t| do not) (?:support|allow|target)|we (?:want|prefer) to [^,]+, not|by convention|^in (?:this|our) (?:project|repo|codebase),(?= .*(?:we |always|never|must))|(?:is|as) the (?:single )?source of truth`,
  ].join("|"),
  `(?:我|我們|項目|專案)(?:使用|用)的 ?是${LATIN}|${CHINESE_CLAUSE}我們(?:的?(?:項目|專案|團隊))?(?:只|都|不)?(?:使用|用|採用)${LATIN}`,
  "才?是(?:唯一的?)?(?:標準|基準)(?=$|[,。.*])|以[^,。]{1,20}為(?:準|標準|基準)|(?:環境|系統)是 ?(?:windows|mac|linux|ubuntu|wsl)",
  "環境は ?(?:windows|mac|linux|ubuntu|wsl)|(?:プロジェクト|うち)では.+を使",
);

export const ROOT_CAUSE = cue(
  "root cause (?:was|is|:)|lessons? learn(?:ed|t)|the (?:lesson|gotcha|pitfall)(?: [a-z]+){0,5} (?:is|was)",
  "根本原因|根因|教訓|踩過的坑|有個坑",
  "教訓|落とし穴",
  "교훈",
);

/** Taking up a tool or a way, or giving one up. */
export const CHOICE = cue(
  [
    `${ENGLISH_CLAUSE}${WE}(?:use|go with|stick (?:to|with)|(?:switch|go) back to|switch to) ${NAME}`,
    `${ENGLISH_CLAUSE}${WE}(?:switch|migrate|move) from \\S+ to|${ENGLISH_CLAUSE}${WE}use(?= .+ (?:instead of|rather than))|${ENGLISH_CLAUSE}${WE}use(?= .+, not )`,
    `${ENGLISH_CLAUSE}(?:(?:we|you|i) )?(?:${NO}(?: want(?: you)? to)? use|should(?:n'?t| not) use|stop using|avoid using) ${NAME}`,
  ].join("|"),
  `(?:不要|別|不准|不許|不想|不再)[再在]?使?用${LATIN}|(?:改用|換用|換回|就選|改[成為]使?用|遷移到)${LATIN}|${CHINESE_CLAUSE}(?:我們)?(?:應該|要|還是|就)?使?用${LATIN}[^,。]{0,30}(?:$|[。吧]|,? ?(?:而不是|而非|不要|別|不是|代替|替代|取代))`,
  "[a-z”] ?(?:を使って(?:ください|$)|[はを]使わないで|にしてください|ではなく.+を使|じゃなくて.+を使)|に切り替え(?:ます|てください|て$)",
  "[a-z”] ?(?:대신|말고).+(?:사용|써|쓰)|[a-z”] ?[은는을를]? (?:쓰지|사용하지) ?마",
);

/** A choice that is made against something, and not only for the next step. */
export const CONTRAST = cue(
  `^no|^nope|actually|instead|rather than|(?<=, |and )not|${NO}|shouldn'?t|should not|stop|avoid|switch|migrate|go with|stick|back to|(?:use \\S+|“”) (?:for|as)`,
  "不要|別|不准|不許|不想|不再|不對|不是|而非|改用|換用|換回|改[成為]|遷移|代替|替代|取代|還是|吧",
  "使わないで|にしてください|ではなく|じゃなくて|切り替え",
  "대신|말고|마",
);

/** In an agent's proposal or option. */
export const ADOPTION = cue(
  `^(?:use|using|adopt|keep using|standardi[sz]e on|go with) ${NAME}|^(?:switch|migrate|move)(?:ing)?(?: \\S+){0,4} to ${NAME}|^replace \\S+ with|^use(?= .+ instead of)`,
  `^[^,。]{0,12}(?:改用|換成|採用|遷移到|切換到)${LATIN}|^(?:統一)?使?用${LATIN}`,
  "に切り替え|を採用",
  "로 (?:전환|바꾸)",
);
/** An option that is a name, perhaps with a gloss. Tested on the text as written. */
export const LEADING_NAME = /^`?[\w@./-]+`?(?:$|\s*[:：(（,，]| [—–-] | with )/;

/** How something should be, with no sign of for how long. */
export const WISH = cue(
  [
    `(?<!(?:^|\\b)(?:i|it|that|this|there|they|which) )${MODAL}(?! (?:have|now|already|work|be (?:able|fine|working|good|ok)))(?= [a-z“])`,
    `${ENGLISH_CLAUSE}(?:we (?:want|${NO} (?:want|need|care))|i ${NO} want|i (?:also )?want (?!to |you )(?:\\S+ ){1,5}to|${NO} (?!worry|forget|know|think|see|have)[a-z]+|avoid|let'?s (?:just )?(?:call it|rename|name)|note that|important(?=:))`,
    `${ENGLISH_CLAUSE}(?:make sure|ensure)(?= .+ (?:only|doesn'?t|don'?t|never|their own))|by default`,
  ].join("|"),
  `${CHINESE_CLAUSE}(?:我們應該|我們不[再在]?需要|我不[再在]?需要|我並?不想|我的計劃是|我只(?:有|用|支持)|不要|別再|必須|只能|默認|預設)|務必|禁止|我希望(?!你(?:可以|能|幫))|都放[到在]|應該(?:放|使用|用|叫)`,
  "(?:よう|こと|方式|方針)に(?:したい|してほしい|して欲しい|します)|(?:の|を)やめて|ないで(?:ください|ほしい)|べき",
  "해야 (?:해|합니)|하지 ?마",
);

/** A question, with or without its mark. */
export const ASKING = cue(
  "^(?:why|how|what(?! (?:i|we) )|what'?s|where|which|who|(?:did|does|is|are|was|were|has|can|could|would|should|will)(?:n'?t)? (?:you|we|i|it|that|this|there|the)|(?:do|have) (?:you|we|i))",
  "為什麼|為啥|怎麼(?:辦|回事|做|解決|[^,。]{0,6}$)|如何|是否|是什麼|能不能|可不可以|[嗎呢](?:$|[,.。])",
  "なんで|なぜ|どうして|どうやって",
);

/** A clause that orders the next step. */
export const ERRAND = cue(
  "^(?:(?:and|then|so|now|also|please) )*(?:go ahead|continue|proceed|try again|fix|summari[sz]e|look at|document this|update the)|^(?:and )?(?:then|now)",
  "^(?:同時|然後|那麼?|所以|接下來|現在|可是|但是)?(?:請你?|你可以|你|可以|我想你|我希望你可以)?(?:幫我|看看|參考|繼續)|^(?:同時|然後|接下來)|^你(?:看看|這)|^我(?:發現|不知道)",
  "^(?:ちょっと)?待って|やり直し",
);

/** A clause that says when or where the next one holds. */
export const SETTING = cue("^if|^when", "如果|的話|時候|[時中裡下後前],$");

export const CONDITION = /^if\b|如果|もし|만약/;

/** What it asks for is named elsewhere. */
export const VAGUE = cue(
  "(?:do|does|doing|did) (?:this|that|it|so)(?! yourself)|(?:this|that|it) (?:doesn'?t|does not|never) happens?|like (?:this|that)",
  "這樣的?$|這樣做|這麼做|那樣做|犯這",
);

/** A particular place in the work, or a particular moment. */
export const ON_SCREEN = cue(
  "(?:this|these) (?:file|function|method|line|page|component|button|test|case|one|task|step|bug|error|change|commit|pr|branch|script|screen|field)s?|line \\d+|(?:for|in) this(?=[,.!]|$)|just now",
  "[這該此][個些]?(?:文件|檔案|函數|方法|頁面|組件|按鈕|測試|任務|問題|錯誤)|其他的?(?:文件|檔案)|這次|本次",
  "この(?:ファイル|関数|画面|エラー)",
);
export const TICKET = /#\d|\b(?:task|issue|ticket|step) \d/;

/** Words that lean on what both can see. */
export const POINTING = cue(
  "this(?! (?:project|repo|codebase))|these|those|here|there|(?<!call )it(?!'?s| is)|them|that(?= [a-z]+(?:[,.]|$))|that(?=[,.!]|$)|now(?! on)|first|again|still|above|below",
  "[這那](?:個|些|裡|樣|種|邊|是|麼)|[他它]們?|現在|先|剛才|上面|下面",
  "これ|それ|ここ|この|その|今は",
  "이거|여기|지금",
);

/** A report that something is not as it should be. */
export const COMPLAINT = cue(
  "but|seems?|looks like|wrong|broken|isn'?t|didn'?t|not working|i think",
  "但是|可是|好像|出現|報錯|無法|問題",
);
