import type { StepFacts, Work } from "./work-shape.ts";

/** The speaker of a step on its way to the store, where it has none. */
export const TOOL = "tool";
/** The speaker of what a sub-agent, a teammate or another session said. */
export const OTHER_AGENT = "agent";
/** The speaker of a host's own text, where a log files that under the user. */
export const SYSTEM = "system";

/** What a source yields. Times are epoch milliseconds. */
export type SourceRecord = DocumentRecord | ConversationRecord | SkippedRecord | WarningRecord | CursorRecord;

export interface DocumentRecord {
  kind: "document";
  /** Verbatim for text; Markdown for converted formats, where a line `<!-- page 3 -->` starts each page. */
  text: string;
  /** Tells apart the documents of one file, such as the entries of an archive. */
  part?: string;
  title?: string;
  /** When the file itself states one. Otherwise the file's modification time is used. */
  time?: number;
  tags?: string[];
  /** For a file that a host keeps about a project: where that project is. */
  directory?: string;
}

export interface MessageRecord {
  /**
   * The host's own id, made unique across all conversations and hosts, so that a fork or a second export adds no
   * copy. Without one, a message is known by its conversation, speaker, time and text.
   */
  key?: string;
  /** `user`, `assistant`, or a person's name. */
  speaker: string;
  text: string;
  time?: number;
  /** What was done from this message until the next. `addWork` in conversation.ts fills it. */
  work?: Work;
  /** Makes it a step, which travels among the messages so that all that holds for them holds for it. */
  step?: StepFacts;
  /** A plan, which says what the agent meant to do and not what it did. */
  proposal?: boolean;
  /** The message as its log has it, where this is only a part of that. It never leaves the machine. */
  whole?: { speaker: string; text: string };
  /** The digest by which a purge of that whole message is known. */
  former?: string;
}

/** A long conversation may come as several records with one key, in order. */
export interface ConversationRecord {
  kind: "conversation";
  /** The host's id with the format's name before it, such as `codex:th1`. Without one, the file's path. */
  key?: string;
  title?: string;
  /** The recorded working directory, from which the project is inferred. */
  directory?: string;
  /** True when this record holds every current message, so that stored ones it lacks were edited away. */
  complete?: boolean;
  /** The repository's remote, where the log names it. It tells the project when the directory is gone. */
  remote?: string;
  /** The keys of messages that the user rewound, which an earlier read may have stored. */
  undone?: string[];
  /** These messages were read from a fork of the conversation, and its own log has the last word. */
  inherited?: boolean;
  /** When it began and ended, for a log with no exact times or directory. The rules of capture read this and drop it. */
  span?: [from: number, to: number];
  messages: MessageRecord[];
}

/** Something left out on purpose, counted in the report under a short reason such as "tool output". */
export interface SkippedRecord {
  kind: "skipped";
  reason: string;
  count?: number;
}

export interface WarningRecord {
  kind: "warning";
  message: string;
}

/** Committed with the records before it, and handed back at the next read of this file. */
export interface CursorRecord {
  kind: "cursor";
  cursor: string;
}
