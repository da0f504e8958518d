import * as z from "zod";
import { HaimaError } from "../../../base/errors.ts";
import type { Session } from "../../client/tool.ts";
import { fileOnce, type Memory, memoryNamed, placeOf, wingOf } from "../memories.ts";
import { creditedTo, translate, unless } from "../translation.ts";
import { hallOf } from "../wings.ts";
import { periodFields, periodOf } from "./period.ts";

const text = z.string();
const optional = z.string().optional();
const PREVIEW_TOKENS = 80;

/** A correction gets a new id, and the old one leads to it, since a drawer's id outlives its updates. */
async function drawerNamed(session: Session, id: string): Promise<Memory> {
  for (let name: string | undefined = id; name; ) {
    const drawer = await memoryNamed(session, "mempalace", name);
    if (drawer) return drawer;
    name = (await session.call("get", { id: name, budget: 10 }).catch(unless("NOT_FOUND")))?.memory?.superseded_by;
  }
  throw new HaimaError("NOT_FOUND", `Drawer not found: ${id}.`, "Take an id from list_drawers.");
}

function metadataOf(drawer: Memory): object {
  const filing = {
    source_file: drawer.source ?? "",
    added_by: drawer.agent,
    filed_at: drawer.time,
    last_modified: drawer.time,
  };
  const diary = drawer.kind === "diary" && { type: "diary_entry", agent: drawer.agent, date: drawer.time.slice(0, 10) };
  return {
    hall: hallOf(drawer.category),
    chunk_index: 0,
    ...diary,
    ...drawer.context,
    wing: wingOf(drawer),
    room: drawer.topic,
    ...filing,
  };
}

export const add_drawer = translate({
  description: "File verbatim content in a wing and room.",
  input: { wing: text, room: text, content: text, source_file: optional, added_by: optional },
  effect: "adds",
  async run({ wing, room, content, source_file, added_by }, session) {
    const note = { text: content, ...placeOf(wing, room), source: source_file };
    const { id, isNew } = await fileOnce(creditedTo(session, added_by), note);
    return { success: true, drawer_id: id, ...(isNew ? { wing, room, chunks: 1 } : { reason: "already_exists" }) };
  },
});

export const get_drawer = translate({
  description: "Read one drawer in full.",
  input: { drawer_id: text },
  async run({ drawer_id }, session) {
    const drawer = await drawerNamed(session, drawer_id);
    return { drawer_id, content: drawer.text, wing: wingOf(drawer), room: drawer.topic, metadata: metadataOf(drawer) };
  },
});

export const list_drawers = translate({
  description: "List drawers, newest first.",
  input: { wing: optional, room: optional, ...periodFields, limit: z.int().default(20), offset: z.int().default(0) },
  async run({ wing, room, ...asked }, session) {
    const page = { limit: Math.min(100, Math.max(1, asked.limit)), offset: Math.max(0, asked.offset) };
    const { memories, total } = await session.call("list_memories", {
      ...periodOf(asked, session),
      ...placeOf(wing, room),
      ...page,
      budget: PREVIEW_TOKENS,
    });
    const drawers = memories.map((memory) => ({
      drawer_id: memory.id,
      wing: wingOf(memory),
      room: memory.topic,
      content_preview: memory.text.length < memory.length ? `${memory.text}...` : memory.text,
      metadata: metadataOf(memory),
    }));
    return { drawers, total, count: drawers.length, ...page };
  },
});

export const update_drawer = translate({
  description: "Change a drawer's content, wing or room.",
  input: { drawer_id: text, content: optional, wing: optional, room: optional },
  effect: "adds",
  async run({ drawer_id, content, wing, room }, session) {
    const { id, text: old, source, category, context } = await drawerNamed(session, drawer_id);
    if (!content && !wing && !room) return { success: true, drawer_id, noop: true };
    const place = placeOf(wing, room);
    const kept = { source: source ?? undefined, category, context: context ?? undefined };
    const drawer =
      content && content !== old
        ? await session.call("remember", { text: content, ...place, ...kept, supersedes: [id] })
        : await session.call("revise", { id, ...place });
    return { success: true, drawer_id, wing: wingOf(drawer), room: drawer.topic, closets_deleted: 0 };
  },
});

export const delete_drawer = translate({
  description: "Forget a drawer.",
  input: { drawer_id: text },
  effect: "removes",
  async run({ drawer_id }, session) {
    await session.call("forget", { id: [(await drawerNamed(session, drawer_id)).id] });
    return { success: true, drawer_id, deleted_ids: [drawer_id], chunks_deleted: 1, closets_deleted: 0 };
  },
});
