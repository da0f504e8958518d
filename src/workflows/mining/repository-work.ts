import { existsSync } from "node:fs";
import { isHost } from "../../outside/hosts/names.ts";
import type { ConversationRecord } from "../../outside/sources/records.ts";
import { joinWork } from "../../outside/sources/work.ts";
import { branchHistory } from "../../store/runtime/place.ts";
import { inRepository, isRooted } from "../../store/runtime/repository-paths.ts";

/**
 * Relates a conversation's work to its repository, on the machine that has it. Files outside it are left out. Where the
 * host recorded no branch, git says which was checked out at the time.
 */
export function inItsRepository(record: ConversationRecord): ConversationRecord {
  const { directory, key } = record;
  const relate = directory ? inRepository(directory) : (path: string) => (isRooted(path) ? undefined : path);
  const isLocal = directory && isHost(key?.split(":")[0]) && existsSync(directory);
  const branchAt = isLocal ? branchHistory(directory) : undefined;
  const messages = record.messages.map((message) => {
    const { work, time, step } = message;
    if (step?.edited) step.edited = step.edited.map((path) => relate(path) ?? path);
    const branch = work?.branch ?? (time === undefined ? undefined : branchAt?.(work?.until ?? time));
    if (!work && !branch) return message;
    const files = work?.files?.flatMap((path) => relate(path) ?? []);
    return { ...message, work: joinWork(undefined, { ...work, files, branch }) };
  });
  return { ...record, messages };
}
