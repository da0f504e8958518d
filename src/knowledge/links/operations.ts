import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { CATEGORIES } from "../../base/text/classify.ts";
import { oneLine, quote } from "../../base/text/inert.ts";
import { fitTokens } from "../../base/text/tokens.ts";
import type { MemoryHead } from "../../memory/memories/memory.ts";
import { ANY_STATE } from "../../memory/memories/memory.ts";
import { holdsAny, listHeads, listMemories } from "../../memory/memories/sql.ts";
import type { BrowseView, Item } from "../../memory/memories/view.ts";
import { projectToRead } from "../../memory/projects/names.ts";
import { readRecord } from "../../store/records/read.ts";
import { EVERYTHING } from "../../store/records/visibility.ts";
import { normaliseName } from "../../store/runtime/caller.ts";
import type { Context } from "../../store/runtime/context.ts";
import { Label, Name } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { isoTime } from "../../store/runtime/when.ts";
import type { Link, LinkEnd } from "./link.ts";
import { endAt } from "./link.ts";
import { followLinks, linkId, newLink, removeLink, type Step, writeLink } from "./links.ts";
import { currentVersionIds, listLinks } from "./sql.ts";
import type { ReachedTopic } from "./tunnels.ts";
import { isTunnel, type Topic, topicsOf, walkTopics } from "./tunnels.ts";

const PREVIEW_TOKENS = 40;
const PROJECTS_NAMED = 20;

const Place = z.strictObject({
  project: Label.describe("The topic's project"),
  topic: Name.describe("The topic"),
  memory: Label.optional().describe("One memory in it"),
});
const End = z.union([Label, Place]);

const EndOutput = z.object({
  project: z.string().nullable().describe("Null when it is global"),
  topic: z.string().describe("The topic at this end"),
  memory: z.string().optional().describe("The id of the memory there"),
  preview: z.string().optional().describe("The start of its text"),
});

export const LinkOutput = z.object({
  id: z.string().describe("The link's id"),
  from: EndOutput.describe("Where it starts"),
  to: EndOutput.describe("Where it ends"),
  label: z.string().describe("What it means"),
  agent: z.string().describe("Who made it"),
  created_at: z.string().describe("When it was made"),
  updated_at: z.string().describe("When it last changed"),
});
export type LinkOutput = z.output<typeof LinkOutput>;

const TopicOutput = z.object({
  topic: z.string().describe("Its name"),
  projects: z.array(z.string()).describe("Up to `limit` of them"),
  project_count: z.int().describe("How many projects have it"),
  categories: z.array(z.enum(CATEGORIES)).describe("Of its memories"),
  count: z.int().describe("How many memories it has"),
  latest: z.string().describe("The newest one's time"),
  hop: z.int().optional().describe("Steps from the start"),
  via: z.array(z.string()).optional().describe("The projects through which it was reached"),
});

export const LinksOutput = z.object({
  links: z
    .array(
      LinkOutput.extend({
        direction: z
          .enum(["outgoing", "incoming"])
          .optional()
          .describe("Outgoing when it starts at what was asked about"),
        hop: z.int().optional().describe("Steps from the start"),
      }),
    )
    .describe("Those that were found"),
  topics: z.array(TopicOutput).describe("The tunnels, or the topics reached from `from`"),
});

async function memoryNamed(context: Context, id: string): Promise<MemoryHead | undefined> {
  const ids = [(await readRecord(context, id))?.memory ?? []].flat();
  return (await listHeads(context.db, EVERYTHING, { ids, states: ANY_STATE }))[0];
}

/** An id or page name, else `project/topic`, else a topic in any project. */
async function endOf(context: Context, given: z.output<typeof End>): Promise<LinkEnd> {
  const memory = await memoryNamed(context, typeof given === "string" ? given : (given.memory ?? ""));
  const held = { memory: memory?.id ?? null, origin: memory?.origin ?? null };
  if (typeof given !== "string") {
    if (given.memory && !memory) throw unknownEnd(given.memory);
    return { project: (await projectToRead(context, given.project))!, topic: given.topic, ...held };
  }
  if (memory) return { project: memory.project, topic: memory.topic, ...held };
  const cut = given.lastIndexOf("/");
  const project = cut > 0 ? await projectToRead(context, given.slice(0, cut)) : undefined;
  return { project: project ?? null, topic: normaliseName(given.slice(cut + 1)), ...held };
}

function someOf(projects: string[], count: number): string {
  return (
    projects.slice(0, PROJECTS_NAMED).join(", ") + (count > PROJECTS_NAMED ? ` and ${count - PROJECTS_NAMED} more` : "")
  );
}

function unknownEnd(name: string): HaimaError {
  const next = say("Name a memory's id, a page, or PROJECT/TOPIC as browse lists them.");
  return new HaimaError("NOT_FOUND", say`Nothing is stored under "${name}".`, next);
}

async function existingEnd(context: Context, given: z.output<typeof End>): Promise<LinkEnd> {
  const end = await endOf(context, given);
  if (end.memory || typeof given !== "string") return end;
  const filter = { project: end.project ?? undefined, topic: end.topic };
  if (!(await holdsAny(context, filter))) throw unknownEnd(given);
  return end;
}

async function endOutput({ db, caller }: Context, end: LinkEnd): Promise<z.output<typeof EndOutput>> {
  const { project, topic, origin } = end;
  if (!end.memory) return { project, topic };
  const ids = origin ? await currentVersionIds(db, origin) : [end.memory];
  const [memory] = await listMemories(db, caller, { ids, states: ["active", "superseded"] });
  const preview = memory && oneLine(fitTokens(memory.text, PREVIEW_TOKENS));
  return { project, topic, memory: memory?.id ?? end.memory, preview };
}

export async function linkOutput(context: Context, link: Link): Promise<LinkOutput> {
  const { id, label, agent } = link;
  const [from, to] = [await endOutput(context, endAt(link, "from")), await endOutput(context, endAt(link, "to"))];
  return { id, from, to, label, agent, created_at: isoTime(link.createdAt), updated_at: isoTime(link.updatedAt) };
}

export function describeLink({ from, to, label }: LinkOutput, previews = true): string {
  const [start, stop] = [from, to].map(({ project, topic, memory, preview }) =>
    memory ? `${memory}${previews && preview ? ` "${preview}"` : ""}` : `${project ? `${project}/` : ""}${topic}`,
  );
  return oneLine(`${start} ↔ ${stop}${label && `: ${label}`}`);
}

export const link = defineOperation({
  summary: "Link two memories, pages or topics",
  access: "write",
  input: z.strictObject({
    from: End.describe("An id, a page or PROJECT/TOPIC; to remove a link, its id will do"),
    to: End.optional().describe("The other end"),
    label: z.string().max(1_000).optional().describe("How they are related"),
    remove: z.boolean().optional().describe("Remove the link"),
  }),
  output: z.object({
    link: LinkOutput.describe("The link"),
    removed: z.boolean().describe("It was removed"),
    batch: z.string().describe("For `undo`"),
  }),
  commands: [
    { path: "link add", args: ["from", "to", "label"], flags: [], example: 'ID shop/deployment "applies to"' },
    {
      path: "link remove",
      summary: "Remove a link",
      args: ["from", "to"],
      flags: [],
      fixed: { remove: true },
      example: "ID shop/deployment",
    },
  ],
  async run({ from, to, label, remove = false }, context) {
    let done: Link;
    if (remove) {
      const id = to === undefined ? String(from) : linkId(await endOf(context, from), await endOf(context, to));
      done = await removeLink(context, id);
    } else if (to === undefined) throw new HaimaError("INVALID_INPUT", "to: required.", "A link has two ends.");
    else {
      const [start, end] = [await existingEnd(context, from), await existingEnd(context, to)];
      done = await writeLink(context, await newLink(context, start, end, label));
    }
    return { link: await linkOutput(context, done), removed: remove, batch: context.batch.id };
  },
  render: ({ link, removed }) => `${removed ? "Removed" : "Linked as"} ${link.id}:\n${quote(describeLink(link))}`,
});

export const links = defineOperation({
  summary: "List links and tunnels, or follow them from a memory, page or topic",
  access: "read",
  input: z.strictObject({
    from: End.optional().describe("An id, a page, a topic or PROJECT/TOPIC"),
    project: Label.optional().describe("Only what touches this project"),
    hops: z.int().min(0).max(10).default(1).describe("How far to follow"),
    all_topics: z.boolean().optional().describe("Also topics that one project holds alone"),
    limit: z.int().min(1).max(10_000).default(50).describe("Most links, topics, and projects of a topic"),
  }),
  output: LinksOutput,
  commands: [
    { path: "link list", summary: "List links, and tunnels: topics that projects share", flags: ["project", "limit"] },
    {
      path: "link follow",
      summary: "Follow links and tunnels",
      args: ["from"],
      flags: ["hops", "limit"],
      example: "shop/deployment --hops 2",
    },
  ],
  async run({ from, hops, limit, ...input }, context) {
    const project = await projectToRead(context, input.project);
    const start = from === undefined ? undefined : await endOf(context, from);
    const steps: (Partial<Step> & Pick<Step, "link">)[] = start
      ? await followLinks(context, start, hops, limit)
      : (await listLinks(context.db, context.caller, { project }, limit)).map((link) => ({ link }));
    const all = start?.memory ? [] : await topicsOf(context);
    const topics: (Topic & Partial<ReachedTopic>)[] = start
      ? walkTopics(all, start.topic, hops)
      : input.all_topics
        ? all
        : all.filter(isTunnel);
    return {
      links: await Promise.all(
        steps.map(async ({ link, ...how }) => ({ ...(await linkOutput(context, link)), ...how })),
      ),
      topics: topics
        .filter(({ projects }) => project === undefined || projects.includes(project))
        .slice(0, limit)
        .map(({ projects, via, latest, ...topic }) => ({
          ...topic,
          projects: projects.slice(0, Math.max(limit, PROJECTS_NAMED)),
          project_count: projects.length,
          ...(via && { via: via.slice(0, Math.max(limit, PROJECTS_NAMED)) }),
          latest: isoTime(latest),
        })),
    };
  },
  render: ({ links, topics }) =>
    [
      ...links.map((link) => `[${link.id}]${link.hop ? ` hop ${link.hop}` : ""}\n${quote(describeLink(link))}`),
      ...topics.map(({ topic, projects, project_count, count, hop }) =>
        oneLine(`${hop ? `hop ${hop}: ` : ""}${topic} (${count}) in ${someOf(projects, project_count)}`),
      ),
    ].join("\n") || "No links.",
  shown: ({ links }) => links.flatMap(({ from, to }) => [from.memory ?? [], to.memory ?? []].flat()),
});

/** Explicit links, then tunnels. */
export const linksView: BrowseView = async (context, { filter: { project, topic }, limit, offset }) => {
  const items: Item[] = [];
  for (const link of await listLinks(context.db, context.caller, { project, topic }, offset + limit)) {
    const details = await linkOutput(context, link);
    items.push({ name: link.id, text: describeLink(details, false), details });
  }
  for (const tunnel of (await topicsOf(context)).filter(isTunnel)) {
    if ((project && !tunnel.projects.includes(project)) || (topic && tunnel.topic !== topic)) continue;
    const { projects, count } = tunnel;
    items.push({
      name: tunnel.topic,
      count,
      text: `tunnel between ${someOf(projects, projects.length)}`,
      details: { projects: projects.slice(0, PROJECTS_NAMED) },
    });
  }
  return items.slice(offset, offset + limit);
};
