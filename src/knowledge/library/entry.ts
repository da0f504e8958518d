import { DAY } from "../../base/durations.ts";
import type { Caller } from "../../store/runtime/caller.ts";
import type { TIERS } from "../../store/settings/sections/tiers.ts";
import { DRAWN_BY } from "../facts/drawn.ts";

export type Tier = (typeof TIERS)[number];

/** The author of all that sleep writes, so that `undo --agent sleep` reverses it. */
export const SLEEPER: Caller = { agent: DRAWN_BY, access: "owner", connection: "sleep", place: {} };

export const ENTRY_ID = /^l[a-z\d]{15}$/;

/** In characters other than whitespace. */
export const CAPS: Record<Tier, number> = { principles: 1_000, user: 2_000, agent: 2_000, memory: 3_000 };
export const NOTES_CAP = 8_000;

/** The whitelist: what each page may hold. */
export const TAGS: Record<Tier, readonly string[]> = {
  principles: ["principle"],
  user: ["identity", "environment", "hardware", "preference", "habit"],
  agent: ["identity", "mission", "boundary", "preference", "habit", "experience", "evolution"],
  memory: ["env", "tool", "flow", "lesson", "decision"],
};

export const EXPERIENCES_FOR_A_PRINCIPLE = 3;

/**
 * `indexed` has a line in its page and its text in the notes; `demoted` and `held` only the text, the latter until a
 * person approves it. The rest are in no page.
 */
export const ENTRY_STATES = ["indexed", "demoted", "held", "archived", "superseded", "removed", "withdrawn"] as const;
export type EntryState = (typeof ENTRY_STATES)[number];
export const IN_NOTES: EntryState[] = ["indexed", "demoted", "held"];
/** Neither reversed nor dropped. */
export const STANDING: EntryState[] = [...IN_NOTES, "archived"];

/** Why an entry is held. */
export const DOUBTS = ["unsure", "not_own_words"] as const;
export type Doubt = (typeof DOUBTS)[number];

export const ENTRY_ORIGINS = ["rule", "model", "person", "import"] as const;
export type EntryOrigin = (typeof ENTRY_ORIGINS)[number];

export interface Wording {
  tier: Tier;
  tag: string;
  /** The heading that it stands under in the notes. */
  topic: string;
  /** What its index line says. */
  gist: string;
  text: string;
}

export interface Dating {
  time: number;
  /** Its own date lay further ahead than a time zone explains, so `time` is only when it was stored. */
  isUndated: boolean;
}

/** Nothing was said after it was stored. */
export function datingOf({ time, storedAt }: { time: number; storedAt: number }): Dating {
  return { time: Math.min(time, storedAt), isUndated: time > storedAt + DAY };
}

export interface Citation extends Dating {
  memory: string;
  /** The entry rests on this memory and goes with it. Otherwise the memory only said the same again. */
  basis: boolean;
  /** The conversation or note: sources that share one are a single experience. */
  occasion: string;
  /** Where it was said. */
  project: string | null;
  /** Who stored it. */
  agent: string;
}

export interface Entry extends Wording, Dating {
  id: string;
  /** Null means global. */
  project: string | null;
  state: EntryState;
  origin: EntryOrigin;
  /** The agent that stored what it rests on. */
  saidBy: string;
  /** When it last entered the index or was confirmed, by the store's clock. */
  touched: number;
  /** The entry, or the agent's note, that took its place. */
  supersededBy?: string | null;
  doubt?: Doubt | null;
  /** From 0 to 1: how likely sleep found it to be worth keeping. The weakest give way first. */
  strength?: number | null;
  /** An entry that contradicts it without settling the matter. The conflict is open while both are in the notes. */
  disputedBy?: string | null;
  sources: Citation[];
}

export interface StoredEntry extends Omit<Entry, "sources" | "saidBy" | "isUndated"> {
  agent: string;
  private: boolean;
  /** A global entry that may rest on what was said inside a project. */
  shared: boolean;
  digest: string;
}
