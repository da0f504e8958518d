import { HaimaError } from "../base/errors.ts";
import { derivedId } from "../base/ids.ts";
import type { Db } from "../db/database.ts";
import { remainsOf } from "../facts/write.ts";
import { requireProject } from "../projects/names.ts";
import { logChanges } from "../records/log.ts";
import { purgedAmong } from "../records/tombstones.ts";
import type { Context } from "../runtime/context.ts";
import { cleanText } from "../text/clean.ts";
import type { Link, LinkEnd } from "./link.ts";
import { type LinkFilter, listLinks, saveLink } from "./sql.ts";

export type LinkDraft = Pick<Link, "from" | "to"> & Partial<Link>;

export function keyOfEnd({ project, topic, memory, origin }: LinkEnd): string {
  return origin ?? memory ?? `${project ?? ""}\n${topic}`;
}

/** The same in either direction. */
export function linkId(from: LinkEnd, to: LinkEnd): string {
  return derivedId("l", ...[keyOfEnd(from), keyOfEnd(to)].sort());
}

export async function amendLink(
  context: Context,
  tx: Db,
  link: Link,
  action: string,
  patch: Partial<Link>,
): Promise<Link> {
  const before = Object.fromEntries(Object.keys(patch).map((field) => [field, link[field as keyof Link]]));
  const amended = { ...link, ...patch, updatedAt: context.batch.time };
  await saveLink(tx, amended);
  await logChanges(tx, context.batch, [{ kind: "link", target: link.id, action, before, after: patch }]);
  return amended;
}

/** Linking the same two again replaces the label. Undefined when an end was purged. */
export async function writeLink(
  context: Context,
  draft: LinkDraft,
): Promise<{ link: Link; added: boolean } | undefined> {
  const { from, to } = draft;
  if (keyOfEnd(from) === keyOfEnd(to)) throw new HaimaError("INVALID_INPUT", "Both ends are the same.", "Name two.");
  for (const { project } of [from, to]) requireProject(context.caller, project);
  const { agent, time } = context.batch;
  const link: Link = {
    id: draft.id ?? linkId(from, to),
    state: draft.state ?? "active",
    from,
    to,
    label: (await cleanText(draft.label ?? "")).text,
    agent: draft.agent ?? agent,
    createdAt: draft.createdAt ?? time,
    updatedAt: draft.updatedAt ?? draft.createdAt ?? time,
  };
  return context.db.write(async (tx) => {
    const memories = [from, to].flatMap(({ memory }) => (memory ? remainsOf(memory) : []));
    if ((await purgedAmong(tx, memories)).size > 0) return undefined;
    const [known] = await listLinks(tx, null, { ids: [link.id], withdrawn: true });
    if (known) {
      const patch = { state: link.state, label: link.label || known.label };
      // A dated draft is an import, which must not bring back what was since removed or relabelled.
      const stands = draft.createdAt !== undefined || (known.state === patch.state && known.label === patch.label);
      return { link: stands ? known : await amendLink(context, tx, known, "update", patch), added: false };
    }
    await saveLink(tx, link);
    await logChanges(tx, context.batch, [{ kind: "link", target: link.id, action: "add" }]);
    return { link, added: true };
  });
}

export function removeLink(context: Context, id: string): Promise<Link> {
  return context.db.write(async (tx) => {
    const [link] = await listLinks(tx, context.caller, { ids: [id] });
    if (!link) throw new HaimaError("NOT_FOUND", `There is no link "${id}".`, "`haima link list` lists them.");
    return amendLink(context, tx, link, "remove", { state: "withdrawn" });
  });
}

export interface Step {
  link: Link;
  direction: "outgoing" | "incoming";
  hop: number;
}

function filterAt({ project, topic, memory, origin }: LinkEnd): LinkFilter {
  if (memory) return { memories: { ids: [memory], origins: origin ? [origin] : [] } };
  return { project: project ?? undefined, topic };
}

function touches(start: LinkEnd, end: LinkEnd): boolean {
  if (start.memory) return keyOfEnd(start) === keyOfEnd(end);
  return start.topic === end.topic && (start.project === null || start.project === end.project);
}

/** The links within `hops` of an end, the nearest first. A topic includes the memories in it. */
export async function followLinks(context: Context, start: LinkEnd, hops: number, limit: number): Promise<Step[]> {
  const steps = new Map<string, Step>();
  let frontier = [start];
  for (let hop = 1; hop <= hops; hop++) {
    const next: LinkEnd[] = [];
    for (const end of frontier) {
      for (const link of await listLinks(context.db, context.caller, filterAt(end), limit)) {
        if (steps.has(link.id) || steps.size >= limit) continue;
        const isOutgoing = touches(end, link.from);
        steps.set(link.id, { link, direction: isOutgoing ? "outgoing" : "incoming", hop });
        next.push(isOutgoing ? link.to : link.from);
      }
    }
    frontier = next;
  }
  return [...steps.values()];
}
