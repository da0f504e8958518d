import { HaimaError } from "../../base/errors.ts";
import { derivedId } from "../../base/ids.ts";
import { say } from "../../base/locale/say.ts";
import { cleanValue } from "../../base/text/clean.ts";
import { requireProject } from "../../memory/projects/names.ts";
import { findRecords } from "../../store/records/rows.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { addRecords, amendOne } from "../../store/records/write.ts";
import type { Context } from "../../store/runtime/context.ts";
import type { Link, LinkEnd } from "./link.ts";
import { endAt, fieldsOfEnd } from "./link.ts";
import { linkRecord } from "./record.ts";
import { type LinkFilter, listLinks } from "./sql.ts";

export function keyOfEnd({ project, topic, memory, origin }: LinkEnd): string {
  return origin ?? memory ?? `${project ?? ""}\n${topic}`;
}

/** The same in either direction. */
export function linkId(from: LinkEnd, to: LinkEnd): string {
  return derivedId("l", ...[keyOfEnd(from), keyOfEnd(to)].sort());
}

export async function newLink(
  { caller, batch }: Context,
  from: LinkEnd,
  to: LinkEnd,
  label = "",
  time = batch.time,
): Promise<Link> {
  if (keyOfEnd(from) === keyOfEnd(to)) throw new HaimaError("INVALID_INPUT", "Both ends are the same.", "Name two.");
  for (const { project } of [from, to]) requireProject(caller, project);
  const ends = { ...fieldsOfEnd("from", from), ...fieldsOfEnd("to", to) };
  return {
    id: linkId(from, to),
    state: "active",
    label: await cleanValue(label),
    ...ends,
    agent: batch.agent,
    createdAt: time,
    updatedAt: time,
  };
}

/** Linking the same two again replaces the label. */
export function writeLink(context: Context, link: Link): Promise<Link> {
  return context.db.write(async (tx) => {
    const [known] = await findRecords(tx, linkRecord, EVERYTHING, [link.id]);
    if (known)
      return amendOne(context, tx, linkRecord, known, "update", { state: "active", label: link.label || known.label });
    await addRecords(context, tx, linkRecord, [link]);
    return link;
  });
}

export function removeLink(context: Context, id: string): Promise<Link> {
  return context.db.write(async (tx) => {
    const [link] = await listLinks(tx, context.caller, { ids: [id] });
    if (!link) throw new HaimaError("NOT_FOUND", say`There is no link "${id}".`, "`haima link list` lists them.");
    return amendOne(context, tx, linkRecord, link, "remove", { state: "withdrawn" });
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
        const isOutgoing = touches(end, endAt(link, "from"));
        steps.set(link.id, { link, direction: isOutgoing ? "outgoing" : "incoming", hop });
        next.push(endAt(link, isOutgoing ? "to" : "from"));
      }
    }
    frontier = next;
  }
  return [...steps.values()];
}
