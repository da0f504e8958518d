import { say } from "../../base/locale/say.ts";
import { takeTurns } from "./chats/phone-chat.ts";
import { noText } from "./documents/document.ts";
import { blocks, plain } from "./documents/markdown.ts";
import { joinWords } from "./documents/pdf-lines.ts";
import type { SourceRecord } from "./records.ts";
import type { Source, SourceFile } from "./source.ts";

const OFFSET = String.raw`(?:(\d{1,3}):)?(\d\d?):(\d\d?)(?:[,.:](\d{1,3}))?`;
const TIMING = new RegExp(String.raw`^\s*${OFFSET}\s*-+ ?>\s*${OFFSET}`);
const TAGS =
  /<\/?(?:[biuc]|v|font|lang|ruby|span)(?:[ .][^<>]{0,200})?>|<rt>[^<]*(?:<\/rt>)?|<[\d:.]+>|\{\\[^{}]{0,200}\}/gi;
const VOICE = /<v(?:\.\S+)? ([^<>]{1,100})>/;
const NAMED = /^(\p{L}[^:：\n.!?,，。]{0,39})(?:: |：)/u;
/** In seconds. A silence this long starts a paragraph. */
const PAUSE = 4;
const PARAGRAPH_LENGTH = 600;

interface Cue {
  start: number;
  end: number;
  lines: string[];
}

function secondsOf([hours = "0", minutes, seconds, fraction = "0"]: (string | undefined)[]): number {
  return Number(hours) * 3600 + Number(minutes) * 60 + Number(`${seconds}.${fraction}`);
}

function cuesOf(text: string, isVtt: boolean): Cue[] {
  const cues: Cue[] = [];
  const lines = text.split(/\r\n?|\n/);
  let open: Cue | undefined;
  for (const [at, line] of lines.entries()) {
    const timing = TIMING.exec(line);
    const isId = TIMING.test(lines[at + 1] ?? "") && /^\s*\d+\s*$/.test(line);
    if (timing) {
      open = { start: secondsOf(timing.slice(1, 5)), end: secondsOf(timing.slice(5)), lines: [] };
      cues.push(open);
    } else if (isVtt && line === "" && open?.lines.length) {
      // In WebVTT an empty line ends a cue, and notes or an id may follow. SubRip files have empty lines inside cues.
      open = undefined;
    } else if (!isId && line.trim() && !(isVtt && !lines[at - 1] && TIMING.test(lines[at + 1] ?? "")))
      open?.lines.push(line);
  }
  return cues;
}

interface Passage {
  speaker: string | undefined;
  text: string;
}

function passagesOf(cues: Cue[], decode: (text: string) => string): Passage[] {
  const words = (line: string): string => decode(line.replace(TAGS, "")).replace(/\\N/g, " ").trim();
  const names = cues.flatMap(({ lines }) => NAMED.exec(words(lines[0] ?? ""))?.[1] ?? []);
  const isNamed = names.length > 1 && takeTurns(names, cues.length * 0.8);
  const passages: Passage[] = [];
  let [speaker, lastLine, lastEnd]: [string | undefined, string, number] = [undefined, "", 0];
  for (const { start, end, lines } of cues) {
    for (const [at, line] of lines.entries()) {
      const named = isNamed && at === 0 ? NAMED.exec(words(line)) : null;
      speaker = decode(VOICE.exec(line)?.[1]?.trim() ?? "") || named?.[1] || speaker;
      const text = words(line).slice(named?.[0].length ?? 0);
      // Automatic captions roll: a cue shows the last line again, above the new one or for an instant alone.
      if (!text || (at === 0 && text === lastLine && (lines.length > 1 || end - start < 0.1))) continue;
      const last = passages.at(-1);
      const isLong =
        last &&
        last.text.length > PARAGRAPH_LENGTH &&
        (/[.!?。！？]$/.test(lastLine) || last.text.length > 3 * PARAGRAPH_LENGTH);
      if (!last || last.speaker !== speaker || start - lastEnd > PAUSE || isLong) passages.push({ speaker, text });
      else last.text = joinWords(last.text, text);
      [lastLine, lastEnd] = [text, end];
    }
  }
  return passages;
}

const isVtt = (file: SourceFile): boolean => /^\s*WEBVTT(?:\s|$)/.test(file.headText());

/** SubRip and WebVTT, with sentences joined across cues. Where speakers are named, it is a conversation. */
export const subtitles: Source = {
  name: "subtitles",
  recognises: (file) =>
    [".srt", ".vtt", ".txt"].includes(file.extension) &&
    (isVtt(file) ||
      file
        .headText()
        .trimStart()
        .split(/[\r\n]+/, file.extension === ".txt" ? 2 : 20)
        .some((line) => TIMING.test(line) && line.includes("-->"))),
  async *read(file: SourceFile): AsyncIterable<SourceRecord> {
    const { decodeHTMLStrict } = await import("entities");
    const passages = passagesOf(cuesOf(await file.text(), isVtt(file)), decodeHTMLStrict);
    if (passages.length === 0) throw noText(say("No subtitle holds text."), say("Save or download it again."));
    if (!passages.some(({ speaker }) => speaker))
      return yield { kind: "document", text: blocks(passages.map(({ text }) => plain(text))) };
    const title = /([^\\/]+)\.\w+$/.exec(file.path)?.[1];
    yield {
      kind: "conversation",
      title,
      complete: true,
      messages: passages.map(({ speaker = "unknown", text }) => ({ speaker, text })),
    };
  },
};
