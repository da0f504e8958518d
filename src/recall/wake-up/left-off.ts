import { DAY, MINUTE } from "../../base/durations.ts";
import { inert } from "../../base/text/inert.ts";
import { shorten } from "../../base/text/shorten.ts";
import { dayOf } from "../../base/text/time.ts";
import { countTokens } from "../../base/text/tokens.ts";
import { takenBack, withoutTakenBack } from "../../knowledge/library/taken-back.ts";
import type { Context } from "../../store/runtime/context.ts";
import { leftToDo, stillOpen, WITNESSES } from "../recap/open.ts";
import { beforePuttingAway, holdsWork } from "../recap/outline.ts";
import { recapOf } from "../recap/recaps.ts";
import { latestConversations } from "../recap/sql.ts";
import { abridged } from "../recap/text.ts";
import { lastBranch, lastOf, MESSAGES_AN_END, type Transcript, transcriptOf } from "../recap/transcript.ts";
import type { Entry } from "./text.ts";

/** With the title and each line's marks, the layer stays within 300. */
const MOST_TOKENS = 292;
const FILES_NAMED = 5;
const FILES_TOKENS = 50;
const LINE_MARKS = 5;
const LEAST_WORTH_SAYING = 10;
/** How long before the last conversation an earlier one's open items still count. */
const STILL_OPEN = 14 * DAY;
const STILL_AT_WORK = 10 * MINUTE;

interface Wish extends Entry {
  tokens: number;
  /** Where it stands, which is not the order in which room is given. */
  place: number;
}

function fitted(wishes: Wish[]): Entry[] {
  let left = MOST_TOKENS;
  const kept: Wish[] = [];
  for (const wish of wishes) {
    const label = countTokens(`${wish.source ?? ""} ${wish.about}`) + LINE_MARKS;
    const room = Math.min(wish.tokens, left - label - 2);
    if (room < LEAST_WORTH_SAYING) continue;
    const text = abridged(inert(wish.text), room);
    left -= label + countTokens(text);
    kept.push({ ...wish, text });
  }
  return kept.sort((a, b) => a.place - b.place).map(({ text, source, about }) => ({ text, source, about }));
}

/** Half a path leads nowhere, so only those that fit whole are named. */
function latestFiles(files: string[]): string {
  const latest = files.slice(-FILES_NAMED).reverse();
  const fits = (count: number): boolean => countTokens(`Changed: ${latest.slice(0, count).join(", ")}`) <= FILES_TOKENS;
  return latest.filter((_, at) => fits(at + 1)).join(", ");
}

/** Without what has since been taken back, and without the replies to that, which repeat it. */
async function stillMeant({ db }: Context, transcript: Transcript): Promise<Transcript> {
  const taken = await takenBack(
    db,
    transcript.messages.flatMap(({ id, speaker }) => (speaker === "user" ? id : [])),
  );
  let isEcho = false;
  const messages = transcript.messages.map((message) => {
    if (message.speaker !== "user") return isEcho ? { ...message, text: "" } : message;
    isEcho = taken.has(message.id);
    return { ...message, text: withoutTakenBack(message.text, taken.get(message.id)) };
  });
  return { ...transcript, messages };
}

/**
 * Where the project's last conversation stopped. Within a conversation that is named it is told as of that one's start,
 * so that only finishing an item, or taking a message back, changes it.
 */
export async function leftOff(context: Context, project: string | undefined, conversation?: string): Promise<Entry[]> {
  const { db, caller, config } = context;
  const own = conversation === undefined ? undefined : await transcriptOf(context, conversation, MESSAGES_AN_END);
  const until = own?.messages[0]?.time;
  const scope = project === undefined ? { global: true } : { project };
  const whole: Transcript[] = [];
  for (const id of await latestConversations(db, caller, { ...scope, until, isDated: true }, WITNESSES)) {
    const transcript = await transcriptOf(context, id, MESSAGES_AN_END);
    // Outside git, only the folder tells one piece of work from another.
    if (transcript && (project !== undefined || (transcript.directory ?? "") === caller.place.directory))
      whole.push(await stillMeant(context, transcript));
  }
  const earlier = whole.flatMap((one) => {
    const messages = one.messages.filter(({ time }) => until === undefined || time < until);
    return holdsWork(messages) ? { ...one, messages } : [];
  });
  if (earlier.length === 0) return [];

  const recent = earlier.filter((one) => lastOf(one) >= lastOf(earlier[0]!) - STILL_OPEN);
  const told = recent.map((one) => {
    const [next, branch] = [leftToDo(one), lastBranch(one.messages)];
    const open = stillOpen(next, one, [...whole, ...(own ? [own] : [])]);
    const day = dayOf(lastOf(one), config.time_zone);
    const elsewhere = branch && branch !== caller.place.branch ? ` on ${shorten(branch, 10)}` : "";
    const about = `${day} ${shorten(one.agent, 10)}${elsewhere}`;
    return { ...one, next, branch, open, day, about, ended: lastOf(one) };
  });
  const standing = told.filter(({ next, open }) => next.length === 0 || open.length > 0);
  const chosen = standing.find(({ branch }) => branch && branch === caller.place.branch) ?? standing[0];
  // Only this one is told in full, and without its parts.
  const last = chosen && { ...chosen, ...recapOf(chosen, chosen.open, { since: Infinity }) };
  const subject =
    chosen && recapOf({ ...chosen, messages: beforePuttingAway(chosen.messages) }, [], { since: Infinity });
  const wishes: Wish[] = [];
  const wish = (place: number, tokens: number, label: string, text: string, about: string, source?: string): void => {
    if (text) wishes.push({ text: `${label}: ${text}`, about, source, tokens, place });
  };
  const busy = told.filter(
    ({ agent, ended }) => agent !== caller.agent && (until ?? context.now()) - ended < STILL_AT_WORK,
  );
  if (last) {
    wish(1, 56, last.unfinished ? "Unfinished" : "Asked", subject!.asked, last.about, last.sources[0]);
    wish(4, 60, "Open", last.open.join("; "), last.day);
  }
  if (busy[0]) {
    const names = new Set(busy.map(({ agent, branch }) => (branch ? `${agent} (${branch})` : agent)));
    wish(6, 26, "Another agent may be at work here", [...names].join(", "), busy[0].day);
  }
  const others = standing.filter((one) => one !== chosen);
  for (const { open, about } of others)
    wish(5, 36, "Open elsewhere", open.filter((item) => !last?.open.includes(item)).join("; "), about);
  // A reply may list an item that has since been finished.
  if (last && last.open.length === chosen.next.length) wish(2, 90, "Outcome", subject!.outcome, last.day);
  if (last) wish(3, FILES_TOKENS, "Changed", latestFiles(last.files), last.day);
  return fitted(wishes);
}
