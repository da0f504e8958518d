import { groupBy } from "../../base/group-by.ts";
import { cleanText } from "../../base/text/clean.ts";
import type { Draft } from "../../memory/memories/memory.ts";
import type { Db } from "../../store/db/database.ts";
import { oneOf, sql } from "../../store/db/sql.ts";
import type { UploadedRecord } from "./upload.ts";

/** One message to many chats, or a greeting in the same minute, must not make two chats one. */
const FEWEST_OF_TWO_SPEAKERS = 2;
const FEWEST_OF_ONE_SPEAKER = 5;

/** A message that is stored, or comes earlier in the same upload. */
type Known = Pick<Draft, "id" | "origin" | "speaker" | "time" | "text" | "conversation"> & { chat: string | null };

function messagesAt(db: Db, times: number[]): Promise<Known[]> {
  return db.all(sql`select m.id, m.origin, m.speaker, m.time, m.text, m.conversation, c.title as chat
    from memories m cross join conversations c
    where m.kind = 'message' and m.time ${oneOf(times)} and c.id = m.conversation order by m.num`);
}

/** A messenger's export holds no id for its chat, so its key is only the app and a name, which people change. */
function appOf(record: UploadedRecord): string | undefined {
  if (record.kind !== "conversation" || record.complete) return undefined;
  const app = record.key?.split(":", 1)[0];
  return record.key === `${app}:${record.title}` ? app : undefined;
}

/** Pairs each draft with a known message of the same time and text. The speaker may have been renamed too. */
function twinsAmong(known: Known[], said: Map<Draft, string>): Map<Draft, Known> {
  const waiting = groupBy(known, ({ time, text }) => `${time} ${text}`);
  const twins = new Map<Draft, Known>();
  for (const bySpeaker of [true, false]) {
    for (const [draft, text] of said) {
      const alike = twins.has(draft) ? [] : (waiting.get(`${draft.time} ${text}`) ?? []);
      const at = alike.findIndex(({ speaker }) => !bySpeaker || speaker === draft.speaker);
      if (at >= 0) twins.set(draft, alike.splice(at, 1)[0]!);
    }
  }
  return twins;
}

/**
 * Turns the drafts of a chat that is known under another name into that chat's, so that only new messages are added.
 * `idsOf` gives the conversations that a key may stand for, for this miner.
 */
export async function joinKnownChats(
  db: Db,
  drafts: Draft[],
  spans: { record: UploadedRecord; from: number; to: number }[],
  idsOf: (key: string) => string[],
  after?: Promise<unknown>,
): Promise<void> {
  const earlier = new Map<number, Known[]>();
  const exported = spans.filter(({ record }) => appOf(record));
  for (const { record, from, to } of exported) {
    const app = appOf(record);
    await after;
    const own = drafts.slice(from, to);
    const times = [...new Set(own.map(({ time }) => Math.round(time!)))];
    const known = [...(await messagesAt(db, times)), ...times.flatMap((time) => earlier.get(time) ?? [])];
    const chats = [...groupBy(known, ({ conversation }) => conversation).values()].filter(([first]) =>
      idsOf(`${app}:${first!.chat}`).includes(first!.conversation!),
    );
    if (chats.length === 0 && to === exported.at(-1)!.to) return;
    const said = new Map<Draft, string>();
    for (const draft of own) said.set(draft, (await cleanText(draft.text, draft.keepsSecrets)).text);
    const [twins = new Map<Draft, Known>()] = chats
      .map((chat) => twinsAmong(chat, said))
      .sort((a, b) => b.size - a.size);
    const speakers = new Set([...twins.values()].map(({ speaker }) => speaker));
    const [match] =
      twins.size >= (speakers.size > 1 ? FEWEST_OF_TWO_SPEAKERS : FEWEST_OF_ONE_SPEAKER) ? twins.values() : [];
    for (const draft of own) {
      const twin = match && twins.get(draft);
      if (match && match.conversation !== draft.conversation)
        Object.assign(draft, { conversation: match.conversation, title: undefined });
      if (twin) Object.assign(draft, { id: twin.id, origin: twin.origin, speaker: twin.speaker });
      else {
        const fresh = { ...draft, text: said.get(draft)!, chat: match?.chat ?? record.title! };
        if (!earlier.get(draft.time!)?.push(fresh)) earlier.set(draft.time!, [fresh]);
      }
    }
  }
}
