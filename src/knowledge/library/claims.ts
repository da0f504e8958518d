import { cue, plain } from "../../base/text/cues.ts";
import { fold } from "../../base/text/fold.ts";

/** Attributes that hold one value at a time, each with its spellings in English and Chinese. */
const ATTRIBUTES: Record<string, string> = {
  owner: "owner|負責人|负责人",
  lead: "tech lead|lead|組長|组长",
  manager: "manager|主管",
  version: "version|版本",
  port: "port|埠號|連接埠|端口",
  database: "database|資料庫|数据库",
  cache: "cache|快取|缓存",
  framework: "framework|框架",
  language: "language|語言|语言",
  region: "region|區域|区域",
  timeout: "timeout|逾時|超时时间|超时",
  deadline: "deadline|截止日期|期限",
  status: "status|狀態|状态",
  budget: "budget|預算|预算",
  price: "price|價格|价格",
  email: "email|信箱|邮箱",
  address: "address|地址",
};

export const SINGLE_VALUED: string[] = [...Object.keys(ATTRIBUTES), "works_at", "lives_in"];

const ATTRIBUTE = `(?<attribute>${Object.values(ATTRIBUTES).join("|")})`;
const WORD = String.raw`[\w@](?:[\w.@+#/-]*[\w+#])?`;
const PROPER = String.raw`[A-Z](?:[\w.+#-]*[\w+#])?(?: [A-Z\d](?:[\w.+#-]*[\w+#])?){0,2}`;
const VALUE = `(?:${PROPER}|\\d[\\d.,:-]*(?<![.,:-])(?: ?(?:ms|s|seconds|minutes|[GM]B))?|[a-z]+[\\d@.-]${WORD})`;
const HAN = String.raw`(?:(?![的了是由在把從从改已現现也都不沒没])\p{sc=Han}){2,10}?`;
const NAME = `(?:${PROPER}|${WORD}|${HAN})`;
const NOW = "(?:現在|现在|目前|已經|已经|已)?";
const START = "(?:^|[，,：:；;] ?)";
const END = "(?=了?(?:[，,。；;！!]|[.]?$))";

// A pattern without a subject speaks of the project.
const PATTERNS: [predicate: string | null, pattern: string][] = [
  [null, `(?<subject>${PROPER})['’]s ${ATTRIBUTE} is (?:now )?(?<object>${VALUE})`],
  [null, `[Tt]he ${ATTRIBUTE} (?:of|for) (?<subject>${PROPER}) is (?:now )?(?<object>${VALUE})`],
  [null, `[Oo]ur ${ATTRIBUTE} is (?:now )?(?<object>${VALUE})`],
  [null, `(?:[Ww]e(?:'ll| will| now)?|decided to) use (?<object>${PROPER}) (?:for|as) (?:the|our) ${ATTRIBUTE}\\b`],
  ["owner", `(?<subject>${PROPER}) is (?:now )?owned by (?<object>${PROPER})`],
  ["owner", `(?<object>${PROPER}) (?:now )?owns (?<subject>${PROPER})`],
  ["works_at", `(?<subject>${PROPER}) (?:now )?works (?:at|for) (?<object>${PROPER})`],
  ["lives_in", `(?<subject>${PROPER}) (?:now )?lives in (?<object>${PROPER})`],
  ["depends_on", `(?<subject>${PROPER}) (?:now )?depends on (?<object>${PROPER})`],
  [
    "uses",
    `(?<subject>${PROPER}) (?:has |have )?(?:switched|migrated) from (?<replaces>${PROPER}) to (?<object>${PROPER})`,
  ],
  [
    "uses",
    `(?<subject>${PROPER}) (?:now uses|uses|(?:now |decided to )?use) (?<object>${PROPER})(?: instead of (?<replaces>${PROPER}))?`,
  ],
  [
    null,
    `${START}(?:(?<subject>${NAME}) ?的)?${ATTRIBUTE}${NOW}(?:是|[為为]|改[成為为用]|[換换]成) ?(?<object>${VALUE}|${HAN})${END}`,
  ],
  ["owner", `${START}(?<subject>${NAME}) ?${NOW}改?由 ?(?<object>${NAME}) ?(?:負責|负责)${END}`],
  ["works_at", `${START}(?<subject>${NAME}) ?${NOW}在 ?(?<object>${NAME}) ?(?:工作|上班|任職|任职)${END}`],
  ["lives_in", `${START}(?<subject>${NAME}) ?${NOW}(?:住在|搬到) ?(?<object>${NAME})${END}`],
  [
    "uses",
    `${START}(?<subject>${NAME}) ?${NOW}(?:從|从|把) ?(?<replaces>${PROPER}) ?(?:改[成用]|[換换][成到]|[遷迁]移到) ?(?<object>${PROPER})`,
  ],
  ["uses", `${START}(?<subject>${NAME}) ?${NOW}(?:決定|决定)?(?:使用|採用|采用|改用) ?(?<object>${PROPER})`],
];
const COMPILED = PATTERNS.map(([predicate, pattern]) => ({ predicate, pattern: new RegExp(pattern, "u") }));

const TEAM = /^(?:we|我们|咱们)$/;
const NOBODY =
  /^(?:i|it|he|she|they|you|this|that|the|who|which|please|always|never|nobody|everyone|someone|[我你他她它这那谁请帮].*|以后|今后|一律|禁止|建议|可以|必须)$/;
const OPENER = /^(?:(?:Remember|Note|Correction|Actually|Now|So|And|But|Also|The) )+/;
const DENIAL = cue("not true|used to|should|would|could|will be|wish", "以前|原本|曾經|應該|打算|考慮");

function predicateOf(attribute: string): string {
  return Object.keys(ATTRIBUTES).find((name) => ATTRIBUTES[name]!.split("|").includes(attribute))!;
}

/** The fact that a sentence states in one of a few plain forms. `project` is who "we" are. */
export function claimIn(sentence: string, project: string | null): StatedFact | undefined {
  if (DENIAL.test(plain(sentence))) return undefined;
  for (const { predicate, pattern } of COMPILED) {
    const found = pattern.exec(sentence)?.groups;
    if (!found) continue;
    const named = found.subject?.replace(OPENER, "");
    const subject = !named || TEAM.test(fold(named)) ? project : named;
    if (!subject || NOBODY.test(fold(subject))) return undefined;
    const object = found.object!.replace(OPENER, "");
    if (NOBODY.test(fold(object))) return undefined;
    return { subject, predicate: predicate ?? predicateOf(found.attribute!), object, replaces: found.replaces ?? null };
  }
  return undefined;
}

export const SELF = "the speaker";

/** What a person is or has one of. In "my editor is", the thing itself is the predicate. */
const OF_ONESELF: [predicate: string, pattern: RegExp][] = [
  ["name", cue("call me|my name is", "我叫|叫我|我的名字[是叫]|私の名前は|[제내] 이름은")],
  ["home", cue("i(?: now|'ve| have)? (?:live in|moved to)|i(?:'m| am) based in", "我(?:現在)?(?:住在|搬到)")],
  ["work", cue("i (?:now )?work (?:at|for)")],
  ["role", cue("i(?:'m| am) (?:now )?an?|i (?:now )?work as", "我(?:現在)?是")],
  ["system", cue("i(?:'m| am) (?:now )?on")],
  ["", cue("my (\\w+(?: \\w+)?) (?:is|are)", "我的(.{1,5})是")],
];

/** What a sentence says of its speaker. It is compared with others, and never enters the graph. */
export function selfClaimIn(sentence: string): StatedFact | undefined {
  const words = plain(sentence);
  for (const [predicate, pattern] of OF_ONESELF) {
    const found = pattern.exec(words);
    const object = found && words.slice(found.index + found[0].length).replace(/\bnow\b|[\p{P}\s了]/gu, "");
    if (object) return { subject: SELF, predicate: predicate || found.slice(1).join(""), object, replaces: null };
  }
  return undefined;
}

/** A fact that was read out of a memory, on its way to the graph. */
export interface StatedFact {
  subject: string;
  predicate: string;
  object: string;
  /** The object that the text says this one takes the place of. */
  replaces: string | null;
}
