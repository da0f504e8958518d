import { isTunnel, topicsOf } from "../../facts/tunnels.ts";
import { isoTime } from "../../runtime/when.ts";
import { listAgents } from "../../store/agents.ts";
import { listLinks } from "../../store/links.ts";
import { tally } from "../../store/tallies.ts";
import type { BrowseView, Item } from "../view.ts";
import { describeLink, linkOutput } from "./links.ts";

export const knowledgeViews = {
  /** Those that wrote memories, and those that only registered. */
  async agents({ db, caller }, { filter, limit, offset }) {
    const items = new Map<string | null, Item>();
    for (const { name, count, latest } of await tally(db, caller, filter, "agent", offset + limit))
      items.set(name, { name, count, time: isoTime(latest) });
    for (const { name, personality, metadata, seenAt } of await listAgents(db, filter.agent)) {
      const item = items.get(name) ?? (filter.project ? undefined : { name, count: 0, time: isoTime(seenAt) });
      if (item) items.set(name, { ...item, text: personality ?? undefined, details: { personality, metadata } });
    }
    return [...items.values()].slice(offset, offset + limit);
  },
  /** Explicit links, then tunnels. */
  async links(context, { filter: { project, topic }, limit, offset }) {
    const items: Item[] = [];
    for (const link of await listLinks(context.db, context.caller, { project, topic }, offset + limit)) {
      const details = await linkOutput(context, link);
      items.push({ name: link.id, text: describeLink(details, false), details });
    }
    for (const tunnel of (await topicsOf(context)).filter(isTunnel)) {
      if ((project && !tunnel.projects.includes(project)) || (topic && tunnel.topic !== topic)) continue;
      const { projects, count } = tunnel;
      items.push({ name: tunnel.topic, count, text: `tunnel between ${projects.join(", ")}`, details: { projects } });
    }
    return items.slice(offset, offset + limit);
  },
} satisfies Record<string, BrowseView>;
