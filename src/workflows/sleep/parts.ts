import { plain } from "../../base/text/cues.ts";
import { sentencesOf } from "../../base/text/sentences.ts";
import { turnBefore } from "../../knowledge/library/sql.ts";
import { LESSON } from "../../knowledge/library/words.ts";
import type { Memory, MemoryFilter } from "../../memory/memories/memory.ts";
import { listMemories } from "../../memory/memories/sql.ts";
import { madeElsewhere } from "../../store/records/log.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import type { Runtime } from "../../store/runtime/context.ts";
import { isAnswer } from "./answers.ts";
import { isUser } from "./collect.ts";
import type { Exchange } from "./features.ts";
import { ownWords } from "./speech.ts";
import type { Trail } from "./state.ts";

export const MOST_ATTEMPTS = 3;
const MEMORIES_A_PART = 200;
/** In characters: how much of a turn explains a yes or a choice, and how much any other short reply. */
const TURN_OF_AN_ANSWER = 600;
const TURN_OF_A_REPLY = 160;
const LONGEST_REPLY = 120;
const LONGEST_LESSON = 300;
const LONGEST_ASIDE = 1_500;
const ASSISTANT = /^(?:assistant|ai|bot|model|agent|claude|chatgpt|gemini)$/i;

/** Only the user's message has what stands around it. */
export interface Turn extends Exchange {
  memory: Memory;
  /** What a model is given of the two. Without `text`, it is given nothing. */
  excerpt: { after?: string; text: string };
}

/** What follows a trail's watermark: consecutive messages or notes of one project. */
export interface Part {
  trail: Trail;
  project: string | null;
  turns: Turn[];
  /** In characters of its excerpts. */
  size: number;
  /** The watermark after it. */
  end: number;
}

export function isAssistant({ speaker }: Memory): boolean {
  return ASSISTANT.test(speaker ?? "");
}

/** Code and logs are left out. Of an agent's long answers, only a cause that it found and what the user replies to matter. */
function excerptOf({ config }: Runtime, memory: Memory, before: string | undefined, room: number): Turn["excerpt"] {
  const words = ownWords(memory.text).trim();
  const cut = (text: string, length: number): string => text.slice(0, Math.min(length, room)).toWellFormed();
  if (isAssistant(memory)) {
    const lessons = LESSON.test(plain(words)) ? sentencesOf(words).filter((one) => LESSON.test(plain(one))) : [];
    return { text: cut(lessons.join(" "), LONGEST_LESSON) };
  }
  if (!isUser(config, memory)) return { text: cut(words, memory.kind === "note" ? room : LONGEST_ASIDE) };
  if (!before || words.length > LONGEST_REPLY) return { text: cut(words, room) };
  const length = Math.min(isAnswer(words) ? TURN_OF_AN_ANSWER : TURN_OF_A_REPLY, room / 2);
  const after = ownWords(before.slice(-LONGEST_ASIDE * 4))
    .replace(/\s+/g, " ")
    .trim()
    .slice(-length)
    .toWellFormed();
  return { ...(after && { after }), text: words };
}

/** The next part after the watermark, cut between messages. Excerpts are made only `forModel`. */
export async function nextPart(runtime: Runtime, trail: Trail, forModel: boolean): Promise<Part> {
  const { db, config } = runtime;
  const notes: MemoryFilter = { kinds: ["note"], project: trail.project ?? undefined, global: trail.project === null };
  const filter: MemoryFilter = trail.kind === "notes" ? notes : { chat: trail.id, kinds: ["message"] };
  const listed = await listMemories(db, EVERYTHING, filter, { after: trail.watermark, limit: MEMORIES_A_PART });
  const others = await madeElsewhere(
    db,
    listed.map(({ id }) => id),
  );
  const turns: Turn[] = [];
  // A smaller request may fit a context that the last one overran.
  const room = config.sleep.chunk_characters / 2 ** Math.min(trail.attempts, MOST_ATTEMPTS - 1);
  let [size, end, isWhole] = [0, trail.watermark, listed.length < MEMORIES_A_PART];
  for (const memory of listed.filter(({ num }) => num <= trail.newest)) {
    if (!memory.private && !others.has(memory.id)) {
      const last = turns.at(-1)?.memory;
      const known = last && last.speaker !== memory.speaker ? last.text : undefined;
      const before = !isUser(config, memory) ? undefined : last ? known : await turnBefore(db, EVERYTHING, memory);
      const excerpt = forModel ? excerptOf(runtime, memory, before, config.sleep.chunk_characters) : { text: "" };
      const grown = size + (excerpt.text ? excerpt.text.length + (excerpt.after?.length ?? 0) : 0);
      if (last && (grown > room || memory.project !== last.project)) {
        isWhole = false;
        break;
      }
      if (isAssistant(memory) && last && isUser(config, last)) turns.at(-1)!.reply = memory.text;
      const opens = !last && before === undefined && trail.watermark === 0;
      turns.push({ memory, text: memory.text, before, opens, excerpt });
      size = grown;
    }
    end = memory.num;
  }
  const project = turns[0]?.memory.project ?? null;
  return { trail, project, turns, size, end: isWhole || end === trail.watermark ? trail.newest : end };
}
