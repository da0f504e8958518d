import * as z from "zod";
import { isoTime } from "../../store/runtime/when.ts";
import { TIERS } from "../../store/settings/sections/tiers.ts";
import { ENTRY_ORIGINS, ENTRY_STATES, type Entry } from "./entry.ts";
import { experiencesOf, notesPageOf } from "./format.ts";

export const EntryOutput = z.object({
  id: z.string(),
  project: z.string().nullable(),
  tier: z.enum(TIERS),
  tag: z.string(),
  topic: z.string(),
  gist: z.string(),
  text: z.string(),
  line: z.string().describe("As wake-up gives it"),
  notes: z.string().describe("The page that holds its text, under its topic"),
  state: z.enum(ENTRY_STATES),
  origin: z.enum(ENTRY_ORIGINS),
  time: z.string(),
  experiences: z.int(),
  sources: z.array(z.object({ id: z.string(), time: z.string() })),
});

export function entryOutput(entry: Entry): z.output<typeof EntryOutput> {
  const { id, project, tier, tag, topic, gist, text, state, origin } = entry;
  return {
    ...{ id, project, tier, tag, topic, gist, text, state, origin },
    line: text,
    notes: notesPageOf(entry),
    time: isoTime(entry.time),
    experiences: experiencesOf(entry),
    sources: entry.sources.map((source) => ({ id: source.memory, time: isoTime(source.time) })),
  };
}
