import { createHash } from "node:crypto";
import * as z from "zod";
import { HaimaError } from "../../../base/errors.ts";
import { objectOf } from "../../../outside/sources/json.ts";
import type { Session } from "../../client/tool.ts";
import { allMemories, type Memory } from "../memories.ts";
import { creditedTo } from "../translation.ts";

// MemPalace's events and artifacts are notes here, with their envelope in `context`. Their project keeps them out of wake-up.
const PROJECT = "logstream";
const [EVENT, ARTIFACT] = ["mempalace-event", "mempalace-artifact"];
/** A note cannot be blank, and an event's body can. */
const NO_BODY = "(no body)";

const Route = z.string().trim().min(1).max(256);
export const Status = z.enum(["open", "claimed", "ready", "applied", "blocked", "failed", "superseded"]);
export const Metadata = z.record(z.string(), z.unknown()).default({});

export const eventFields = {
  type: z.string().regex(/^[a-z0-9][a-z0-9_.-]{0,63}$/),
  stream: Route,
  room: Route,
  topic: Route.optional(),
  from_agent: Route,
  to_agent: Route.optional(),
  correlation_id: Route.optional(),
  branch: Route.optional(),
  base_commit: Route.optional(),
  status: Status.optional(),
  body: z.string().default(""),
  metadata: Metadata,
  artifact_ids: z.array(z.string()).default([]),
};
type Draft = z.output<z.ZodObject<typeof eventFields>>;
export type Event = Draft & { id: string; seq: number; created_at: string };

export const artifactFields = {
  kind: z.enum(["patch", "file", "log", "json", "note"]),
  content: z.string().min(1),
  created_by: Route,
  metadata: Metadata,
};

const ABSENT = { topic: null, to_agent: null, correlation_id: null, branch: null, base_commit: null, status: null };
/** haima's own replicas exchange changes, and an event does not record where it began. */
const REPLICA = "haima";

function eventOf({ id, text, time, context }: Memory): Event {
  const envelope = objectOf(context?.event);
  const origin = { origin_replica: REPLICA, origin_seq: envelope.seq, hlc: `${Date.parse(time)}-000000-${REPLICA}` };
  return { id, ...origin, ...ABSENT, body: text, ...envelope, created_at: time } as unknown as Event;
}

async function noteNamed({ call }: Session, tag: string, id: string): Promise<Memory> {
  const [note] = (await call("list_memories", { ids: [id], tags: [tag] })).memories;
  if (note) return note;
  throw new HaimaError(
    "NOT_FOUND",
    `The ${tag === EVENT ? "event" : "artifact"} ${id} was not found.`,
    "Take an id from event_list.",
  );
}

/** With a token, the writer is the token's agent whatever the call says. */
function writerOf(session: Session, name: string): string {
  return session.as ? name : session.caller.agent;
}

async function file(
  session: Session,
  writer: string,
  tag: string,
  text: string,
  context: Record<string, unknown>,
): Promise<Memory> {
  const project = session.caller.projects ? undefined : PROJECT;
  const { id } = await creditedTo(session, writer).call("remember", {
    text,
    project,
    topic: PROJECT,
    tags: [tag],
    importance: 0.1,
    context,
  });
  return noteNamed(session, tag, id);
}

export async function eventNamed(session: Session, id: string): Promise<Event> {
  return eventOf(await noteNamed(session, EVENT, id));
}

export async function appendEvent(session: Session, { body, ...draft }: Draft): Promise<Event> {
  for (const id of draft.artifact_ids) await noteNamed(session, ARTIFACT, id);
  const [newest] = (await session.call("list_memories", { tags: [EVENT], limit: 1, budget: 1 })).memories;
  const seq = (newest ? eventOf(newest).seq : 0) + 1;
  const event = { ...draft, from_agent: writerOf(session, draft.from_agent), seq, ...(!body.trim() && { body }) };
  return eventOf(await file(session, draft.from_agent, EVENT, body.trim() ? body : NO_BODY, { event }));
}

/** Newest first. */
export async function* eventsBetween(
  session: Session,
  after?: Event,
  before?: Event,
  since?: string,
): AsyncIterable<Event> {
  let hasBegun = !before;
  for await (const note of allMemories(session, { tags: [EVENT], since: since ?? after?.created_at })) {
    if (note.id === after?.id || (after && Date.parse(note.time) < Date.parse(after.created_at))) return;
    if (hasBegun) yield eventOf(note);
    hasBegun ||= note.id === before?.id;
  }
}

/** Its hash is of what is stored, in which secrets are redacted. */
function artifactOf({ id, text, time, context }: Memory): { id: string; content: string } {
  const sizes = { sha256: createHash("sha256").update(text).digest("hex"), size_bytes: Buffer.byteLength(text) };
  return {
    id,
    ...objectOf(context?.artifact),
    ...sizes,
    content: text,
    ...{ created_at: time, origin_replica: REPLICA },
  };
}

export async function artifactNamed(session: Session, id: string): Promise<object> {
  return artifactOf(await noteNamed(session, ARTIFACT, id));
}

export async function putArtifact(
  session: Session,
  { content, ...draft }: z.output<z.ZodObject<typeof artifactFields>>,
): Promise<{ id: string }> {
  const artifact = { ...draft, created_by: writerOf(session, draft.created_by) };
  const { content: _, ...stored } = artifactOf(await file(session, draft.created_by, ARTIFACT, content, { artifact }));
  return stored;
}
