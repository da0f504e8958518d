import { cue } from "./cues.ts";

// What a passage is, by its form and by the words with which anyone announces a step or reports a result.

const CODE_LINE =
  /[{(;[,=]$|^[}\])<@$>+]|^\/[/*]|^\*(?:\/|$)|^(?:import|export|const|let|var|def|class|return|from|if|at|await) |=>|::| = |^"[^"]*":|^[\w-]+: \S+$|\d\d:\d\d:\d\d|^\[\w+\]|^[dl-][rwx-]{9}/;
const SPOKEN = /[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]|(?<![^ *("])[A-Za-z][a-z'’]*(?=[ ,:?!*)]|\.(?!\w)|$)/g;

/** The share of a text that is sentences, as against code, logs, paths and listings. */
export function proseShare(text: string): number {
  let prose = 0;
  let all = 0;
  for (const whole of text.split("\n")) {
    const line = whole.trim();
    all += line.length;
    const isSentence =
      /[。，、？！]|[a-z] [a-z]+ [a-z]+ [a-z]+ [a-z]+ [a-z]/.test(line) && !/^(?:\/\/|\/\*|\* @)/.test(line);
    if (!isSentence && CODE_LINE.test(line)) continue;
    let spoken = 0;
    for (const word of line.match(SPOKEN) ?? []) spoken += word.length + 1;
    prose += line.length * Math.min(1, (2 * spoken) / (line.length + 1)) ** 2;
  }
  return all === 0 ? 0 : prose / all;
}

const PLAN = cue(
  "let me|let['’]s|i['’]ll|i will|i['’]m going to|i need to|we need to|i should|next,? i|next steps?|would you like",
  "我將|我會|我來|讓我|我先|接下來|下一步|我需要|してみます|していきます|確認します|します。|겠습니다",
);
const CAUSE = cue(
  "because|caused|root cause|due to|the reason|(?:issue|problem|bug|error|cause) (?:is|was)|turns out|so that",
  "因為|原因|導致|由於|根因|問題(?:是|在|出)|所以|ため|ので|때문|원인",
);
const OUTCOME = cue(
  "fixed|resolved|solved|now (?:\\w+s|is|are)|(?:is|are) now|ha(?:s|ve) been|i['’]ve \\w+ed|summary|decided|no longer|instead of|changed|replaced",
  "已經?|現在|修復了|改為|改成|不再|總結|決定|ました|했습니다|되었습니다",
);

const [PLANS, CAUSES, OUTCOMES] = [PLAN, CAUSE, OUTCOME].map((pattern) => new RegExp(pattern, "gi"));

const strength = (text: string, pattern: RegExp): number => Math.min(2, text.match(pattern)?.length ?? 0) / 2;

/** From 0 to 1: how far a text announces steps, explains a cause, and reports what came of the work. */
export function stanceOf(text: string): { plan: number; cause: number; outcome: number } {
  return { plan: strength(text, PLANS!), cause: strength(text, CAUSES!), outcome: strength(text, OUTCOMES!) };
}
