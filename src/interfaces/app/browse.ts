import * as z from "zod";
import { oneLine, quote } from "../../base/text/inert.ts";
import { dayOf } from "../../base/text/time.ts";
import { fitTokens } from "../../base/text/tokens.ts";
import { agentsView } from "../../knowledge/agents/operations.ts";
import { linksView } from "../../knowledge/links/operations.ts";
import { vaultViews } from "../../knowledge/vault/views.ts";
import { summariseContexts } from "../../memory/memories/contexts.ts";
import { attributionOf, filterFields, filterOf, headline, workFields } from "../../memory/memories/fields.ts";
import { stepsIfAsked } from "../../memory/memories/filter.ts";
import type { MemoryFilter } from "../../memory/memories/memory.ts";
import { listMemories, type Paging } from "../../memory/memories/sql.ts";
import { type Grouping, tally } from "../../memory/memories/tallies.ts";
import { conversationNames } from "../../memory/memories/titles.ts";
import { type BrowseView, Item } from "../../memory/memories/view.ts";
import { RecapOutput } from "../../recall/recap/output.ts";
import { listRecaps, nearby } from "../../recall/recap/recaps.ts";
import { renderRecap } from "../../recall/recap/text.ts";
import { listBatches } from "../../store/records/batches.ts";
import { defineOperation, type View } from "../../store/runtime/operation.ts";
import { isoTime } from "../../store/runtime/when.ts";

const PREVIEW_TOKENS = 80;

function counted(by: Grouping): BrowseView {
  return async ({ db, caller }, { filter, limit, offset }) =>
    (await tally(db, caller, filter, by, limit, offset)).map(({ name, count, latest }) => ({
      name,
      count,
      time: isoTime(latest),
    }));
}

function listed(extra: MemoryFilter, order: Paging["order"] = "newest"): BrowseView {
  return async ({ db, caller }, { filter, limit, offset }) =>
    (
      await listMemories(
        db,
        caller,
        { ...(extra.states || extra.pinned ? filter : stepsIfAsked(filter)), ...extra },
        { order, limit, offset },
      )
    ).map((memory) => {
      const preview = fitTokens(memory.text, PREVIEW_TOKENS);
      return {
        name: memory.id,
        text: preview === memory.text ? preview : `${preview}…`,
        memory: attributionOf(memory),
      };
    });
}

const VIEWS = {
  projects: counted("project"),
  topics: counted("topic"),
  tags: counted("tag"),
  speakers: counted("speaker"),
  sources: counted("source"),
  async chats(context, listing) {
    const items = await counted("conversation")(context, listing);
    const titles = await conversationNames(
      context,
      items.map(({ name }) => name!),
    );
    return items.map((item) => ({ ...item, text: titles.get(item.name!) ?? undefined }));
  },
  recent: listed({}),
  pinned: listed({ pinned: true }),
  forgotten: listed({ states: ["forgotten"] }),
  diary: (context, listing) =>
    listed({ kinds: ["diary"], agent: listing.filter.agent ?? context.caller.agent })(context, listing),
  async batches({ db, caller, batch }, { filter, limit, offset }) {
    const agent = caller.access === "owner" && !caller.projects ? filter.agent : caller.agent;
    return (await listBatches(db, { agent, since: filter.since, scope: batch.scope }, limit, offset)).map(
      ({ id, time, changes, ...details }) => ({
        name: id,
        count: changes,
        time: isoTime(time),
        text: `${details.operation} by ${details.agent}${details.undone ? ", undone" : ""}`,
        details,
      }),
    );
  },
  agents: agentsView,
  links: linksView,
  ...vaultViews,
  async contexts(context, { filter, limit, offset }) {
    const values = (await summariseContexts(context, filter)).slice(offset, offset + limit);
    return values.map(({ path, value, count, latest }) => ({ name: `${path}=${value}`, count, time: isoTime(latest) }));
  },
} satisfies Record<string, BrowseView>;

const VIEW_NAMES = [...(Object.keys(VIEWS) as (keyof typeof VIEWS)[]), "recap" as const];

function renderItem({ name, count, time, text, memory }: Item, view: View): string {
  if (memory) return `${headline(memory, view)}\n${quote(oneLine(text ?? ""))}`;
  const notes = [count, time && dayOf(Date.parse(time), view.timeZone)].filter((note) => note !== undefined).join(", ");
  return oneLine(`${name ?? "(global)"}${notes && ` (${notes})`}${text ? `: ${text}` : ""}`);
}

export const browse = defineOperation({
  summary: "List projects, topics, agents, recent memories and more",
  access: "read",
  input: z.strictObject({
    view: z.enum(VIEW_NAMES).optional().describe("Default: projects, or a project's topics"),
    ...filterFields,
    ...workFields,
    limit: z.int().min(1).max(1_000).default(30).describe("Most items"),
    offset: z.int().min(0).default(0).describe("Items to pass over"),
  }),
  output: z.object({
    view: z.enum(VIEW_NAMES).describe("What was listed"),
    items: z.array(Item).describe("One page of it"),
    conversations: z.array(RecapOutput).optional().describe("In the view `recap`"),
    next_offset: z.int().nullable().describe("Where the next page starts; null at the end"),
  }),
  tool: {
    description: "See what memory holds, without a query. View recap: what was done.",
    fields: ["view", "project", "topic", "agent", "since", "file", "offset"],
  },
  commands: [{ path: "browse", args: ["view"], example: "recent --project shop" }],
  async run({ view: asked, limit, offset, ...fields }, context) {
    const { project, ...narrower } = fields;
    const view = asked ?? (Object.keys(narrower).length > 0 ? "recent" : project ? "topics" : "projects");
    const filter = await filterOf(context, fields);
    if (view === "recap") {
      const found = await listRecaps(context, await nearby(context, filter), limit + 1, offset);
      const conversations = found.slice(0, limit);
      const items = conversations.map(({ id, ended, asked: text }): Item => ({ name: id, time: ended, text }));
      return { view, items, conversations, next_offset: found.length > limit ? offset + limit : null };
    }
    const items: Item[] = await VIEWS[view](context, { filter, limit: limit + 1, offset });
    return { view, items: items.slice(0, limit), next_offset: items.length > limit ? offset + limit : null };
  },
  render: ({ view: name, items, conversations, next_offset }, view) =>
    [
      items.length > 0 ? `${name}:` : `${name}: none.`,
      ...(conversations?.map((one) => renderRecap(one, view)) ?? items.map((item) => renderItem(item, view))),
      ...(next_offset ? [`More at offset ${next_offset}.`] : []),
    ].join("\n"),
  shown: ({ items }) => items.flatMap(({ memory }) => memory?.id ?? []),
});
