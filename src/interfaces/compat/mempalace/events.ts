import { randomBytes } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import * as z from "zod";
import type { Session } from "../../client/tool.ts";
import { translate } from "../translation.ts";
import {
  appendEvent,
  artifactFields,
  artifactNamed,
  type Event,
  eventFields,
  eventNamed,
  eventsBetween,
  putArtifact,
  Status,
} from "./logstream.ts";

const text = z.string().regex(/\S/);
const optional = z.string().optional();
const MOST_EVENTS = 500;
const PREVIEW = 200;
const LONGEST_WAIT_MS = 300_000;
const POLL_MS = 500;

const filters = {
  stream: optional,
  room: optional,
  topic: optional,
  type: optional,
  to_agent: optional,
  from_agent: optional.describe("Who is asking. To filter by author, use writer"),
  writer: optional,
  correlation_id: optional,
  status: Status.optional(),
  since_event_id: optional,
  since_created_at: optional,
  limit: z.int().min(1).default(50),
};
type Filters = z.output<z.ZodObject<typeof filters>> & { before_event_id?: string };

function passes(event: Event, wanted: Filters): boolean {
  const names = ["stream", "room", "topic", "type", "correlation_id", "status"] as const;
  return (
    names.every((name) => !wanted[name] || wanted[name] === event[name]) &&
    (!wanted.writer || wanted.writer === event.from_agent) &&
    (!wanted.to_agent || event.to_agent === wanted.to_agent || event.to_agent === "*")
  );
}

async function listEvents(session: Session, wanted: Filters, order: "asc" | "desc"): Promise<Event[]> {
  const [after, before] = await Promise.all(
    [wanted.since_event_id, wanted.before_event_id].map((id) => (id ? eventNamed(session, id) : undefined)),
  );
  const limit = Math.min(MOST_EVENTS, wanted.limit);
  const events: Event[] = [];
  for await (const event of eventsBetween(session, after, before, wanted.since_created_at)) {
    if (passes(event, wanted)) events.push(event);
    if (order === "desc" && events.length === limit) break;
  }
  return order === "desc" ? events : events.reverse().slice(0, limit);
}

function previewOf(event: Event): object {
  const { length } = event.body;
  return length > PREVIEW
    ? { ...event, body: event.body.slice(0, PREVIEW).toWellFormed(), body_truncated: true, body_length: length }
    : event;
}

function slug(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^\p{L}\d]+/gu, "_")
    .slice(0, 40)
    .replace(/^_|_$/g, "")
    .toWellFormed();
}

export const event_append = translate({
  description: "Append an event for other agents to a stream.",
  input: eventFields,
  effect: "adds",
  run: async (draft, session) => ({ success: true, event: await appendEvent(session, draft) }),
});

export const event_list = translate({
  description: "List events: the newest first, or onward from since_event_id.",
  input: {
    ...filters,
    before_event_id: optional,
    order: z.enum(["asc", "desc"]).optional(),
    preview: z.boolean().optional(),
  },
  async run({ order, preview, ...wanted }, session) {
    const events = await listEvents(session, wanted, order ?? (wanted.since_event_id ? "asc" : "desc"));
    return { events: preview ? events.map(previewOf) : events, count: events.length };
  },
});

export const event_wait = translate({
  description: "Wait until an event passes the filters, for five minutes at most.",
  input: { ...filters, timeout_ms: z.int().min(0).default(60_000) },
  async run({ timeout_ms, ...wanted }, session) {
    const deadline = performance.now() + Math.min(LONGEST_WAIT_MS, timeout_ms);
    for (;;) {
      const events = await listEvents(session, wanted, "asc");
      const left = deadline - performance.now();
      if (events.length > 0 || left <= 0) return { timed_out: events.length === 0, events, count: events.length };
      await setTimeout(Math.min(POLL_MS, left));
    }
  },
});

export const event_ack = translate({
  description: "Answer an event with a new one, addressed to its author.",
  input: {
    event_id: text,
    ...z.object(eventFields).pick({ from_agent: true, status: true, body: true, topic: true }).shape,
  },
  effect: "adds",
  async run({ event_id, ...ack }, session) {
    const { id, stream, room, topic, from_agent, correlation_id } = await eventNamed(session, event_id);
    const route = {
      stream,
      room,
      topic: ack.topic ?? topic,
      to_agent: from_agent,
      correlation_id: correlation_id ?? id,
    };
    const event = await appendEvent(session, {
      ...ack,
      ...route,
      type: "event.ack",
      metadata: { ack_of: id },
      artifact_ids: [],
    });
    return { success: true, event };
  },
});

export const task_create = translate({
  description: "Ask another agent for a piece of work, as a task.request event.",
  input: {
    project: text,
    from_agent: text,
    to_agent: text,
    goal: text,
    branch: text,
    base_commit: z.string().regex(/^[\da-f]{7,64}$/i),
    done: text,
  },
  effect: "adds",
  async run({ project, goal, done, ...route }, session) {
    const correlation_id = `task_${slug(goal)}_${randomBytes(4).toString("hex")}`;
    const delivery = "Claim it with mempalace_event_ack. Then send mempalace_patch_submit, or say why it is blocked.";
    const task = await appendEvent(session, {
      ...route,
      type: "task.request",
      stream: `project/${slug(project)}`,
      room: "delegation",
      correlation_id,
      status: "open",
      body: `Goal:\n${goal}\n\nDefinition of done:\n${done}\n\nDelivery:\n${delivery}`,
      metadata: {},
      artifact_ids: [],
    });
    return {
      success: true,
      task,
      handoff: `As ${route.to_agent}, list the events whose correlation_id is ${correlation_id}. ${delivery}`,
    };
  },
});

export const artifact_put = translate({
  description: "Store a patch, log or file that events can refer to.",
  input: artifactFields,
  effect: "adds",
  run: async (draft, session) => ({ success: true, artifact: await putArtifact(session, draft) }),
});

export const artifact_get = translate({
  description: "Read an artifact.",
  input: { artifact_id: text },
  run: async ({ artifact_id }, session) => ({ artifact: await artifactNamed(session, artifact_id) }),
});

export const patch_submit = translate({
  description: "Store a patch, and announce it with a patch.ready event.",
  input: {
    ...z.object(eventFields).omit({ type: true, status: true, artifact_ids: true }).shape,
    room: eventFields.room.default("patches"),
    content: artifactFields.content,
  },
  effect: "adds",
  async run({ content, ...draft }, session) {
    const artifact = await putArtifact(session, {
      kind: "patch",
      content,
      created_by: draft.from_agent,
      metadata: draft.metadata,
    });
    const event = await appendEvent(session, {
      ...draft,
      type: "patch.ready",
      status: "ready",
      artifact_ids: [artifact.id],
    });
    return { success: true, artifact, event };
  },
});
