import { fencedLines } from "../../../base/text/fences.ts";
import { CLOCK_PATTERN, parseTime } from "../../../base/text/time.ts";
import { WORDED_DATE } from "../../../base/text/worded-dates.ts";
import { roleNamed } from "../conversation.ts";
import type { MessageRecord, SourceRecord } from "../records.ts";
import type { ReadOptions, Source, SourceFile } from "../source.ts";

const EXTENSIONS = new Set(["", ".txt", ".text", ".md", ".markdown", ".log", ".chat"]);
const DATE = String.raw`(?:\d{4}[-/.年]\d{1,2}[-/.月]\d{1,2}日?|${WORDED_DATE})`;
const STAMP = String.raw`${DATE}(?:[ T,]{0,2}(?:(?:at|à|às|um|om|alle|a las?) )?${CLOCK_PATTERN}(?:\.\d{1,6})?(?:Z|[+-]\d\d:?\d\d)?)?`;
const NAME = String.raw`\p{L}[\p{L}\p{M}\d'·_.-]{0,19}(?: \p{L}[\p{L}\p{M}'.-]{0,19}){0,2}`;
const TURN = new RegExp(
  String.raw`^(?:[\[(（]?(${STAMP})[\])）]?[ \t-]{0,3})?(\*\*)?(${NAME})(?:\*\*)? ?(?:[\[(（](${STAMP})[\])）] ?)?(?:：|:(?=\s|\*\*|$|\P{ASCII}))(?:\2)?[ \t]*`,
  "u",
);
const PRODUCT = /^(?:ChatGPT|Claude|Gemini|Copilot|DeepSeek|Codex)$/i;
/** Labels of forms, questionnaires and logs, which repeat just as speakers do. */
const FIELD = new RegExp(
  "^(?:[QA]\\d*|question|answer|name|title|date|time|note|todo|tip|example|step(?: .*|\\d*)|input|output|status|type|e-?mail|phone|" +
    "address|from|to|cc|subject|author|description|summary|problem|solution|cause|fix|pros?|cons?|owner|price|url|source|" +
    "info|warn(?:ing)?|error|debug|trace|fatal|[問问答例注]|.*(?:[問问][題题]|答案|回答|質問|名[稱称前]|姓名|[標标][題题]|日期|日付|[時时][間间]|[電电][話话]|" +
    "地[址點点]|住所|[說说]明|[備备][註注]|[狀状][態态]|[內内]容|原因|方[案法]|[優优缺][點点]|[結结][果論论]|作者|[負负][責责]人|[價价]格)|질문|답변|이름)$",
  "i",
);
const MAX_PREAMBLE_LINES = 4;

interface Line {
  text: string;
  name?: string;
  stamp?: string;
  said?: string;
}

function linesOf(text: string): Line[] {
  return [...fencedLines(text.replace(/\r\n?/g, "\n"))].map(({ line: whole, block }) => {
    const line = whole.replace("\n", "");
    const turn = block ? null : TURN.exec(line);
    return turn
      ? { text: line, name: turn[3], stamp: turn[1] ?? turn[4], said: line.slice(turn[0].length) }
      : { text: line };
  });
}

/** The labels that start turns, or none when the text is not plainly a conversation. */
function speakersIn(lines: Line[], rolesOnly: boolean): Set<string> | undefined {
  const filled = lines.filter((line) => line.text.trim());
  const counts = new Map<string, number>();
  for (const { name } of filled) if (name) counts.set(name, (counts.get(name) ?? 0) + 1);
  const names = [...counts.keys()];
  const opensEarly = (speakers: Set<string>): Set<string> | undefined =>
    filled.slice(0, MAX_PREAMBLE_LINES + 1).some((line) => speakers.has(line.name ?? "")) ? speakers : undefined;
  if (filled[0]?.text.startsWith("---")) return undefined;

  const users = names.filter((name) => roleNamed(name) === "user");
  // `User:` beside `Model:` or `Bot:` is as likely to be a list of settings.
  const models = names.filter(
    (name) => (roleNamed(name) === "assistant" && !/^(?:model|bot)$/i.test(name)) || PRODUCT.test(name),
  );
  if (users.length > 0 && models.length > 0) {
    return opensEarly(new Set([...users, ...models, ...names.filter((name) => /^system$/i.test(name))]));
  }

  const people = new Set(names.filter((name) => !FIELD.test(name) && !/^[a-z]/.test(name)));
  const turns = filled.filter((line) => people.has(line.name ?? ""));
  const returning = [...people].filter((name) => (counts.get(name) ?? 0) > 1);
  const sentences = turns.filter(({ said = "" }) =>
    /[.!?。！？，~～…]\s*$|[，。？！]|(?:\S+ ){3}|[\p{Script=Han}\p{Script=Hiragana}]{4}/u.test(said.slice(0, 200)),
  );
  const talks =
    returning.length >= 2 &&
    turns.length >= 2 * people.size - 1 &&
    turns.length >= 0.6 * filled.length &&
    sentences.length >= turns.length / 2 &&
    !filled.slice(MAX_PREAMBLE_LINES).some((line) => /^#{1,6} /.test(line.text));
  return talks && !rolesOnly ? opensEarly(people) : undefined;
}

/** `User: …` and `Assistant: …`, or `小美：…`, each turn optionally stamped. */
export const dialogue: Source = {
  name: "dialogue",
  recognises(file: SourceFile): boolean {
    if (!EXTENSIONS.has(file.extension)) return false;
    const head = file.headText();
    const opening = head.slice(0, 2000).split(/[\r\n]+/, MAX_PREAMBLE_LINES + 2);
    return (
      opening.some((line) => TURN.test(line)) && speakersIn(linesOf(head), file.extension === ".log") !== undefined
    );
  },
  async *read(file: SourceFile, options: ReadOptions): AsyncIterable<SourceRecord> {
    const text = await file.text();
    const lines = linesOf(text);
    const speakers = speakersIn(lines, file.extension === ".log");
    if (!speakers) return yield { kind: "document", text };
    let preamble = "";
    let time: number | undefined;
    const messages: MessageRecord[] = [];
    for (const line of lines) {
      const stamped = line.stamp === undefined ? time : parseTime(line.stamp, options.timeZone);
      const last = messages.at(-1);
      if (line.name && speakers.has(line.name)) {
        time = stamped ?? time;
        // A stamp that is no real date stays in the text.
        const said = line.stamp && stamped === undefined ? line.text : (line.said ?? "");
        messages.push({ speaker: roleNamed(line.name) ?? line.name, text: said, time });
      } else if (last) {
        last.text += `\n${line.text}`;
      } else {
        preamble += `${line.text}\n`;
        time ??= parseTime(new RegExp(STAMP).exec(line.text)?.[0] ?? "", options.timeZone);
      }
    }
    const title =
      preamble
        .trim()
        .split("\n")[0]
        ?.replace(/^#+\s*/, "")
        .slice(0, 200) || undefined;
    if (title) yield { kind: "document", part: "preamble", title, text: preamble.trim(), time: messages[0]?.time };
    for (const message of messages) message.text = message.text.replace(/^\n+/, "").trimEnd();
    yield { kind: "conversation", title, complete: true, messages: messages.filter((message) => message.text) };
  },
};
