import { win32 } from "node:path";
import { LRUCache } from "lru-cache";
import { fold } from "../../base/text/fold.ts";
import { memoriesMatching } from "../../memory/memories/filter.ts";
import { listHeads, listMemories } from "../../memory/memories/sql.ts";
import { arrayOf, objectOf } from "../../outside/sources/json.ts";
import { type Context, defineService } from "../../store/runtime/context.ts";
import { handOver, offerOf, worthTelling } from "./choice.ts";
import { evidenceFor, rank, type Situation } from "./evidence.ts";
import { shouldSpeak } from "./gate.ts";
import type { Handover } from "./handover.ts";
import { endsOf, readPrompt, saysOnlyStill, typedIn } from "./prompt.ts";
import type { Moment } from "./select.ts";
import { conversationsCalled, lastPrompts } from "./sql.ts";
import type { Signals } from "./weights.ts";

const TURNS_READ = 3;
const MESSAGES_READ = 20;
const CHARACTERS_A_TURN = 400;

/** By conversation, latest first. A host's transcript is stored only some turns later. */
const promptsSeen = defineService(() => new LRUCache<string, string[]>({ max: 1_000 }));

/** A process that answers one prompt and ends would spend seconds on loading a model. */
const promptsAnswered = defineService(() => ({ count: 0 }));

/** No host names the files in hand, but the stored part of a conversation shows which it changed. Latest last. */
async function filesChanged({ db, caller }: Context, chat: string | undefined): Promise<string[]> {
  if (chat === undefined) return [];
  const latest = await listHeads(db, caller, { chat, kinds: ["message"] }, { order: "newest", limit: MESSAGES_READ });
  return [...new Set(latest.flatMap(({ context }) => arrayOf(objectOf(context?.work).files).map(String)))].reverse();
}

export async function situationOf(context: Context, moment: Moment, prompt: string): Promise<Situation> {
  const typed = typedIn(prompt);
  const { db, caller } = context;
  const { conversation, project, heard } = moment;
  const own = conversation === undefined ? [] : await conversationsCalled(db, conversation, fold(conversation));
  const key = `${caller.agent} ${conversation}`;
  const stored = (): Promise<string[]> => lastPrompts(db, memoriesMatching(caller, {}), own, TURNS_READ + 1);
  const known = moment.earlier?.toReversed() ?? promptsSeen(context).get(key) ?? (own.length > 0 ? await stored() : []);
  // A program may store the turn before it asks.
  const turns = known.slice(known[0]?.trim() === typed.trim() ? 1 : 0).slice(0, TURNS_READ);
  if (conversation !== undefined && !moment.preview) promptsSeen(context).set(key, [endsOf(typed), ...turns]);
  const branch = /^(?:main|master|trunk|develop|HEAD)$/.test(caller.place.branch ?? "main") ? [] : caller.place.branch!;
  const files = moment.files ?? (turns.length > 0 ? await filesChanged(context, conversation) : []);
  const inHand = files.slice(-5).map((file) => win32.basename(file));
  const [last, ...before] = turns.map((turn) => turn.slice(0, CHARACTERS_A_TURN));
  const goesOn = last !== undefined && saysOnlyStill(typed);
  return {
    project,
    own,
    compactedAt: heard.compactedAt,
    prompt: readPrompt(goesOn ? `${typed}\n${last}` : typed),
    earlier: [...inHand, ...before].concat(goesOn ? [] : (last ?? []), branch),
    inHand,
    turn: Math.max(heard.prompts, turns.length),
  };
}

/** A program adds its messages itself, so they come from no transcript. */
async function servesProgram({ db, caller }: Context): Promise<boolean> {
  if (caller.user !== undefined) return true;
  const [latest] = await listMemories(db, caller, { kinds: ["message"] }, { order: "newest", limit: 1 });
  return latest?.source === null && latest.agent === caller.agent;
}

export async function atPrompt(context: Context, moment: Moment, typed: string, handover: Handover): Promise<void> {
  const situation = await situationOf(context, moment, typed);
  const isWarm = promptsAnswered(context).count++ > 0 || moment.preview;
  const isEager = moment.about_user ?? (!moment.heard.wasWoken && (await servesProgram(context)));
  if (isEager) await (await import("./about-user.ts")).aboutUser(context, situation, handover);
  if (situation.prompt.subject.size === 0) return;
  const inMeaning =
    isWarm && context.config.embeddings.model
      ? await (await import("./meaning.ts")).nearInMeaning(context, situation, situation.prompt.query.text)
      : undefined;
  let speaks = false;
  const readsOn = async (signals: Signals): Promise<boolean> => {
    speaks = await shouldSpeak(context, signals);
    return speaks || isEager;
  };
  const ranked = rank(await evidenceFor(context, situation, readsOn, inMeaning), situation);
  // What the common store's own person said would be taken for the end user's words.
  const tellable = context.caller.isGuest ? ranked.filter(({ memory }) => memory.speaker !== "user") : ranked;
  const worthy = worthTelling(tellable, { speaks, isEager });
  if (worthy.length === 0) return;
  const entries = speaks ? await (await import("./entries.ts")).entriesLeftOver(context, situation, handover) : [];
  const { stillHolding } = await import("./standing.ts");
  const offers = worthy.map(offerOf).toSpliced(1, 0, ...entries);
  handOver(offers, handover, await stillHolding(context, offers, ranked.map(offerOf)));
}
