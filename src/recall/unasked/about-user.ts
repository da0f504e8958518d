import { sentencesOf } from "../../base/text/sentences.ts";
import { shorten } from "../../base/text/shorten.ts";
import { entriesToTell } from "../../knowledge/library/told.ts";
import type { Memory, MemoryFilter } from "../../memory/memories/memory.ts";
import { listMemories } from "../../memory/memories/sql.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { Handover, Offer } from "./handover.ts";
import { isTellable, type Scope } from "./passages.ts";
import { stillHolding } from "./standing.ts";

/** The rest of the budget is for what bears on the prompt. */
const SHARE = 0.5;
const MESSAGES_READ = 200;
const NOTES_READ = 20;
const LONGEST_MESSAGE = 1_000;
const LONGEST_TOKENS = 60;

const OF_THEMSELF =
  /\b(?:i(?:['’]m| am) (?!\w+ing\b|not sure|sorry|here|back|done|ready|glad|afraid)|i (?:\w+ly |always |never |just |don['’]?t |do not |can(?:not|['’]t) |no longer )?(?:live|moved|work|study|prefer|like|love|hate|eat|drink|speak|own|use|have an? (?!question|problem))|my (?:\w+ ){1,3}(?:is|are) |call me )|我(?:現在|现在|已[經经]?|很|最|不)?(?:是|叫|住|搬|在.{1,12}工作|喜[歡欢]|[愛爱]|[討讨][厭厌]|吃|[對对].{1,8}[過过]敏|[養养])|我的.{1,6}[是叫]|(?:私|僕)(?:は|の名前)|アレルギー|住んで|(?:저는|나는|제 이름|내 이름)|알레르기/i;

function offerOf({ id, kind, time, speaker }: Memory, text: string, start = 0): Offer {
  const why = "known of this user";
  return { id, kind, time, speaker, why, text: shorten(text, LONGEST_TOKENS), start, end: start + text.length };
}

/** Sleep distils these some minutes later, and a program's next call will not wait for it. */
function saidOfThemself(message: Memory): Offer[] {
  if (message.text.length > LONGEST_MESSAGE) return [];
  return sentencesOf(message.text)
    .filter((sentence) => OF_THEMSELF.test(sentence) && !/[?？]$/.test(sentence))
    .map((sentence) => offerOf(message, sentence, message.text.indexOf(sentence)));
}

/** What wake-up would have said of the person, for a program that has none. */
export async function aboutUser(context: Context, scope: Scope, handover: Handover): Promise<void> {
  const { project } = scope;
  const latest = async (filter: MemoryFilter, limit: number): Promise<Memory[]> =>
    (
      await listMemories(context.db, context.caller, { ...filter, project, global: true }, { order: "newest", limit })
    ).filter((memory) => isTellable(memory, scope));
  const whole = (note: Memory): Offer => offerOf(note, note.text);
  const entries = (await entriesToTell(context, project)).toSorted((a, b) => b.time - a.time);
  const pinned = (await latest({ pinned: true }, NOTES_READ)).map(whole);
  // What the common store knows of its own person is nothing about an end user.
  const offers = context.caller.isGuest
    ? pinned
    : [
        ...pinned,
        ...entries.map(({ source, text, time }) => ({
          id: source,
          kind: "entry",
          text,
          time,
          why: "known of this user",
        })),
        ...(await latest({ kinds: ["message"], speaker: "user" }, MESSAGES_READ)).flatMap(saidOfThemself),
        ...(await latest({ kinds: ["note"], category: "preference" }, NOTES_READ)).map(whole),
      ];
  const kept = handover.left * (1 - SHARE);
  const holds = await stillHolding(context, offers);
  for (const offer of offers) if (handover.left - handover.costOf(offer) >= kept && holds(offer)) handover.offer(offer);
}
