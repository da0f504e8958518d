import type { Category } from "../../base/text/classify.ts";
import type { Passage } from "../../base/text/passages.ts";
import type { Clocks } from "../../store/records/clock.ts";

/**
 * `page` is the indexed copy of a vault file; `reflection` is generated, and so is never new evidence; `step` is a
 * command that an agent ran, or an item of its to-do list.
 */
export const KINDS = ["note", "document", "message", "diary", "page", "reflection", "step"] as const;
export type Kind = (typeof KINDS)[number];

/** A forgotten memory stays so when its source is mined again; a withdrawn one (undone or pruned) comes back. */
export const STATES = ["active", "superseded", "forgotten", "withdrawn"] as const;
export type State = (typeof STATES)[number];

export const ANY_STATE: State[] = [...STATES];

export const DEFAULT_IMPORTANCE = 0.5;

/** All but the text. Times are epoch milliseconds. */
export interface MemoryHead {
  /** The store's own row number, which never leaves it. */
  num: number;
  id: string;
  kind: Kind;
  state: State;
  supersededBy: string | null;
  /** Shared by the versions of one document or message. Storing another text under it supersedes the last. */
  origin: string | null;
  title: string | null;
  /** Null means global. */
  project: string | null;
  topic: string;
  category: Category;
  /** Who stored it. */
  agent: string;
  /** Who said it. */
  speaker: string | null;
  conversation: string | null;
  position: number | null;
  source: string | null;
  /** When it happened or was said. */
  time: number;
  storedAt: number;
  tags: string[];
  importance: number;
  pinned: boolean;
  private: boolean;
  context: Record<string, unknown> | null;
}

export interface Memory extends MemoryHead {
  text: string;
  /** Only in an export. */
  conversationTitle?: string | null;
}

/**
 * A memory to be stored. Topic and category are detected when left out, and the agent is the caller.
 * Without an `id`, it gets one from its redacted text and its `origin` or `key`, so the same input is stored once.
 */
export type Draft = Pick<Memory, "kind" | "text"> &
  Partial<Omit<Memory, "num" | "kind" | "text" | "position">> & {
    key?: string;
    clocks?: Clocks;
    keepsSecrets?: boolean;
    /** A person named its file, which is therefore read although an earlier version was purged. */
    isAskedFor?: boolean;
    /** For a text whose other passages are taken over from an earlier version: the only ones to index. */
    passages?: Passage[];
  };

export interface Conversation {
  id: string;
  title: string | null;
}

export interface MemoryFilter {
  ids?: string[];
  project?: string;
  /** With `project`, also global memories; alone, only those. */
  global?: boolean;
  topic?: string;
  category?: Category;
  kinds?: Kind[];
  withoutSteps?: boolean;
  agent?: string;
  speaker?: string;
  /** A conversation's id or title. */
  chat?: string;
  source?: string;
  /** A file or folder that its conversation changed, or that it came from. */
  file?: string;
  branch?: string;
  /** All of them. */
  tags?: string[];
  pinned?: boolean;
  since?: number;
  /** Exclusive. */
  until?: number;
  /** Active ones, unless given. */
  states?: State[];
}
