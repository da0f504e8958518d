import { digest, Skips } from "../../sources/conversation.ts";
import { arrayOf, type JsonObject, objectOf, timeOf } from "../../sources/json.ts";
import type { Log } from "../log.ts";
import { saidInParts } from "./message-parts.ts";

// Gemini CLI rewrites its history by appending to the log. To compress it, or to trim tool output, it writes the turns
// that it keeps again, under new ids and the current time, and then a `$patch` that removes the old ids. The old ones
// are what happened.

/** The reply that it makes up for the summary of a compression. */
const ACKNOWLEDGEMENT = /^Got it\. Thanks for the additional context!$/;
/** Copies are written at once. */
const LONGEST_REWRITE = 60_000;

interface Entry {
  id: unknown;
  key: string | undefined;
  /** Stands for its speaker and text. Empty without text. */
  sameness: string;
  time: number;
  /** The length of the log's keys before it. */
  from: number;
  isCopy: boolean;
}

interface History {
  entries: Entry[];
  /** When the compression under way began. */
  compressing?: number;
}

const newHistory = (): History => ({ entries: [] });

/** Earlier releases stored copies, and live capture may get to one before its `$patch` is written. */
function dropCopy(entry: Entry, log: Log): void {
  entry.isCopy = true;
  if (entry.key) log.undone.add(entry.key);
}

/** Notes a message, and says whether it is part of a compression. */
export function isRepeated(line: JsonObject, key: string | undefined, log: Log): boolean {
  const history = log.scratch(newHistory);
  const { entries } = history;
  const last = entries.at(-1);
  if (last && last.id === line.id) return last.isCopy;
  const text = saidInParts(line.content, new Skips()).trim();
  const time = timeOf(line.timestamp) ?? 0;
  const entry = {
    id: line.id,
    key,
    sameness: text && digest(`${line.type} ${text}`),
    time,
    from: log.keys.length,
    isCopy: false,
  };
  entries.push(entry);
  if (line.type === "gemini" && !line.model && ACKNOWLEDGEMENT.test(text)) {
    history.compressing = time;
    if (last && time - last.time < LONGEST_REWRITE) dropCopy(last, log);
  }
  // A real reply names its model.
  if (line.model || time - (history.compressing ?? time) > LONGEST_REWRITE) history.compressing = undefined;
  if (history.compressing !== undefined) dropCopy(entry, log);
  return entry.isCopy;
}

/** The messages between the last that a patch removes and the patch itself are copies, if most repeat removed ones. */
function takePatch(removed: Set<unknown>, entries: Entry[], log: Log): void {
  const after = entries.findLastIndex(({ id }) => removed.has(id)) + 1;
  const newest = entries.at(-1)?.time ?? 0;
  const run = entries.slice(after).filter(({ time }) => newest - time < LONGEST_REWRITE);
  const originals = new Set(entries.flatMap(({ id, sameness }) => (removed.has(id) && sameness) || []));
  const spoken = run.filter(({ sameness }) => sameness);
  const repeated = spoken.filter(({ sameness }) => originals.has(sameness));
  if (repeated.length > 0 && repeated.length * 2 >= spoken.length) for (const entry of run) dropCopy(entry, log);
}

/** Going back to a copy goes back to the message that it repeats. */
function rewind(id: unknown, entries: Entry[], log: Log): void {
  const at = entries.findIndex((entry) => entry.id === id);
  if (at < 0) return;
  const copy = entries[at]!.isCopy ? entries.slice(at).find(({ isCopy, sameness }) => isCopy && sameness) : undefined;
  const original = entries.slice(0, at).findLast(({ isCopy, sameness }) => !isCopy && sameness === copy?.sameness);
  log.undoFrom((original ?? entries[at]!).from);
  log.last = undefined;
}

/** Takes the lines that change earlier ones. */
export function takeRewrite(line: JsonObject, log: Log): void {
  const history = log.scratch(newHistory);
  const removed = arrayOf(objectOf(line.$patch).removeIds);
  if (line.$patch || objectOf(line.$set).messages) history.compressing = undefined;
  log.lacksStart ||= removed.length > 0 || line.$rewindTo !== undefined;
  if (removed.length > 0) takePatch(new Set(removed), history.entries, log);
  if (line.$rewindTo !== undefined) rewind(line.$rewindTo, history.entries, log);
}
