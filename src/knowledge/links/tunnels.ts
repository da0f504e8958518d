import type { Category } from "../../base/text/classify.ts";
import { GENERAL_TOPIC } from "../../base/text/classify.ts";
import { fold } from "../../base/text/fold.ts";
import type { Context } from "../../store/runtime/context.ts";
import { topicShares } from "./sql.ts";

export interface Topic {
  topic: string;
  projects: string[];
  categories: Category[];
  count: number;
  latest: number;
}

/** Every topic with the projects that hold it, the largest first. Both Chinese scripts give one topic. */
export async function topicsOf({ db, caller }: Context): Promise<Topic[]> {
  const topics = new Map<string, Topic>();
  for (const { topic, project, category, count, latest } of await topicShares(db, caller)) {
    const entry = topics.get(fold(topic)) ?? { topic, projects: [], categories: [], count: 0, latest };
    entry.projects.push(project);
    if (!entry.categories.includes(category)) entry.categories.push(category);
    topics.set(
      fold(topic),
      Object.assign(entry, { count: entry.count + count, latest: Math.max(entry.latest, latest) }),
    );
  }
  for (const topic of topics.values()) topic.projects = [...new Set(topic.projects)];
  return [...topics.values()].sort((a, b) => b.count - a.count);
}

/** Projects that share only the catch-all topic have nothing in common. */
export function isTunnel({ topic, projects }: Topic): boolean {
  return projects.length > 1 && topic !== GENERAL_TOPIC;
}

export interface ReachedTopic extends Topic {
  hop: number;
  /** The projects through which it was reached. */
  via: string[];
}

/** From a topic to the other topics of its projects, and on through their tunnels. */
export function walkTopics(topics: Topic[], start: string, hops: number): ReachedTopic[] {
  const reached = new Map<Topic, ReachedTopic>();
  let frontier = topics.filter(({ topic }) => fold(topic) === fold(start));
  for (const topic of frontier) reached.set(topic, { ...topic, hop: 0, via: [] });
  for (let hop = 1; hop <= hops; hop++) {
    const open = new Set(frontier.flatMap(({ projects }) => projects));
    const next = topics.filter((topic) => !reached.has(topic) && topic.projects.some((project) => open.has(project)));
    for (const topic of next)
      reached.set(topic, { ...topic, hop, via: topic.projects.filter((project) => open.has(project)) });
    frontier = next.filter(isTunnel);
  }
  return [...reached.values()];
}
