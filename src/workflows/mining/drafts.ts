import { basename, extname } from "node:path";
import { derivedId } from "../../base/ids.ts";
import type { Draft } from "../../memory/memories/memory.ts";
import { versionsOf } from "../../memory/memories/sql.ts";
import { isHost } from "../../outside/hosts/names.ts";
import type { Context } from "../../store/runtime/context.ts";
import { isWithin } from "../../store/runtime/folder-project.ts";
import { conversationOf, originOf } from "./identity.ts";
import type { UploadedFile, UploadedRecord } from "./upload.ts";

/** A host's history that the person reads in is filed under that host, as live capture files it. */
export function hostOf(record: UploadedRecord): string | undefined {
  const name = record.kind === "conversation" ? record.key?.split(":")[0] : undefined;
  return isHost(name) ? name : undefined;
}

/** One record as drafts, which are `drafts[from..to]`. */
export interface Span {
  record: UploadedRecord;
  owner: string;
  conversation: string | undefined;
  from: number;
  to: number;
}

export function draftsOf(record: UploadedRecord, file: UploadedFile, owner: string, common: Partial<Draft>): Draft[] {
  if (record.kind === "document") {
    const { text, part, title = basename(file.path, extname(file.path)), time = file.modified, tags = [] } = record;
    const origin = originOf(owner, file.path, part);
    return [{ ...common, kind: "document", text, origin, title, time, tags: [...(common.tags ?? []), ...tags] }];
  }
  const conversation = conversationOf(owner, record.key ?? file.path);
  let time = record.messages.find((message) => message.time !== undefined)?.time ?? file.modified;
  const first = record.messages.findIndex(({ step }) => !step);
  return record.messages.map((message, index) => {
    const { key, speaker, text, repeat, step, proposal } = message;
    const { branch = record.branch, ...work } = message.work ?? {};
    time = message.time ?? time;
    const identity = key
      ? { origin: derivedId("", owner, key) }
      : { key: `${conversation} ${speaker} ${message.time} ${repeat ?? 0}` };
    if (step) {
      const facts = step.outcome && { step: { outcome: step.outcome, edited: step.edited } };
      return { ...common, ...identity, kind: "step", text, time, conversation, context: { branch, ...facts } };
    }
    return {
      ...common,
      ...identity,
      ...((message.work || proposal) && {
        context: { ...common.context, branch, proposal, ...(Object.keys(work).length > 0 && { work }) },
      }),
      kind: "message",
      text,
      speaker,
      time,
      conversation,
      title: index === first ? record.title : undefined,
    };
  });
}

/** Outside git, a file's new version stays where the last one was filed, and a new file in the miner's folder is its. */
export async function keepFiling({ db, caller: { place, projects } }: Context, drafts: Draft[]): Promise<void> {
  const loose = drafts.filter(({ kind, project }) => kind === "document" && !project);
  const earlier = await versionsOf(
    db,
    loose.map(({ origin }) => origin!),
  );
  const filed = new Map(
    earlier.filter(({ state }) => state === "active").map(({ origin, project }) => [origin, project]),
  );
  const here = projects ? undefined : place.project;
  for (const draft of loose) {
    const own = here && isWithin(draft.source!, here) ? here : null;
    draft.project = filed.has(draft.origin!) ? filed.get(draft.origin!) : own;
  }
}
