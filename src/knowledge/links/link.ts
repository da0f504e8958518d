/** A topic of a project, or one memory or page in it. */
export interface LinkEnd {
  project: string | null;
  topic: string;
  memory: string | null;
  /** Set for a page or a mined file, so that the link outlives an edit. */
  origin: string | null;
}

type Side = "from" | "to";
type EndFields<Prefix extends Side> = { [Part in keyof LinkEnd as `${Prefix}${Capitalize<Part>}`]: LinkEnd[Part] };

/** As it is stored and exported: `fromProject`, `toTopic` and so on. */
export interface Link extends EndFields<"from">, EndFields<"to"> {
  id: string;
  state: "active" | "withdrawn";
  label: string;
  agent: string;
  createdAt: number;
  updatedAt: number;
}

export function endAt(link: Link, side: Side): LinkEnd {
  return {
    project: link[`${side}Project`],
    topic: link[`${side}Topic`],
    memory: link[`${side}Memory`],
    origin: link[`${side}Origin`],
  };
}

export function fieldsOfEnd<Prefix extends Side>(
  side: Prefix,
  { project, topic, memory, origin }: LinkEnd,
): EndFields<Prefix> {
  return {
    [`${side}Project`]: project,
    [`${side}Topic`]: topic,
    [`${side}Memory`]: memory,
    [`${side}Origin`]: origin,
  } as EndFields<Prefix>;
}
