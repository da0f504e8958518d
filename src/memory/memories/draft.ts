import { derivedId } from "../../base/ids.ts";
import { cleanText, cleanValue } from "../../base/text/clean.ts";
import type { Redaction } from "../../base/text/redaction.ts";
import { cutLabel } from "../../base/text/shorten.ts";
import type { Db } from "../../store/db/database.ts";
import { purgeTimes } from "../../store/records/tombstones.ts";
import { normaliseName } from "../../store/runtime/caller.ts";
import type { Batch, Context } from "../../store/runtime/context.ts";
import { isPlausibleTime } from "../../store/runtime/when.ts";
import { requireProject } from "../projects/names.ts";
import { titleDigest } from "./conversations.ts";
import type { Conversation, Draft, Memory } from "./memory.ts";
import { DEFAULT_IMPORTANCE } from "./memory.ts";

const MOST_TAGS = 200;

export type Clean = Omit<Memory, "num" | "position" | "topic" | "category"> &
  Pick<Draft, "topic" | "category" | "clocks" | "isAskedFor" | "passages"> & {
    secrets: number;
    redactions?: Redaction[];
    batch: Batch;
  };

export async function cleanLabel(label: string | null | undefined): Promise<string | null> {
  return label ? cutLabel(await cleanValue(label)) : null;
}

/** Most messages of a conversation have the same folder and branch. */
const cleanedExtras = new WeakMap<Batch, { json: string; clean: Promise<Record<string, unknown>> }[]>();
const EXTRAS_REMEMBERED = 8;

function cleanExtras(batch: Batch, extras: Record<string, unknown>): Promise<Record<string, unknown>> {
  const [json, recent] = [JSON.stringify(extras), cleanedExtras.get(batch) ?? []];
  const found = recent.find((one) => one.json === json) ?? { json, clean: cleanValue(extras) };
  cleanedExtras.set(batch, [found, ...recent.filter((one) => one !== found)].slice(0, EXTRAS_REMEMBERED));
  return found.clean;
}

export async function clean(context: Context, draft: Draft): Promise<Clean> {
  const { text, secrets, redactions } = await cleanText(draft.text, draft.keepsSecrets);
  // The mark travels with the memory, so that an import or a sync does not redact what a person chose to keep.
  const extras = draft.keepsSecrets ? { ...draft.context, secrets_kept: true } : draft.context;
  const identity = draft.origin ?? draft.key;
  const project = draft.project ?? null;
  requireProject(context.caller, project);
  const tags = draft.tags?.length ? await cleanValue(draft.tags.slice(0, MOST_TAGS)) : [];
  const timeOf = (time = Number.NaN): number => Math.round(isPlausibleTime(time) ? time : context.batch.time);
  return {
    id: draft.id ?? (identity ? derivedId("m", identity, text) : context.newId("m")),
    kind: draft.kind,
    state: draft.state ?? "active",
    supersededBy: draft.supersededBy ?? null,
    origin: draft.origin ?? null,
    title: await cleanLabel(draft.title),
    project,
    topic: draft.topic && normaliseName(draft.topic),
    category: draft.category,
    agent: normaliseName(draft.agent ?? context.caller.agent),
    speaker: cutLabel(draft.speaker?.replaceAll("\0", "") ?? "") || null,
    conversation: draft.conversation ?? null,
    source: draft.source ?? null,
    time: timeOf(draft.time),
    storedAt: timeOf(draft.storedAt),
    tags: [...new Set(tags.map((tag) => normaliseName(cutLabel(tag))).filter(Boolean))],
    importance: draft.importance ?? DEFAULT_IMPORTANCE,
    pinned: draft.pinned ?? false,
    private: draft.private ?? false,
    context: extras ? await cleanExtras(context.batch, extras) : null,
    text,
    secrets,
    redactions,
    clocks: draft.clocks,
    isAskedFor: draft.isAskedFor,
    passages: draft.passages,
    batch: context.batch,
  };
}

export async function dropPurgedTitles(db: Db, holders: (Conversation | Clean)[]): Promise<void> {
  const titled = holders.filter(({ title }) => title);
  const digests = titled.map((one) => titleDigest("conversation" in one ? one.conversation! : one.id, one.title!));
  const purged = await purgeTimes(db, digests);
  for (const [at, one] of titled.entries()) if (purged.has(digests[at]!)) one.title = null;
}
