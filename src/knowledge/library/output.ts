import * as z from "zod";
import { isoTime } from "../../store/runtime/when.ts";
import { TIERS } from "../../store/settings/sections/tiers.ts";
import { ENTRY_ORIGINS, ENTRY_STATES, type Entry } from "./entry.ts";
import { experiencesOf, notesPageOf } from "./format.ts";

export const EntryOutput = z.object({
  id: z.string().describe("The entry's id"),
  project: z.string().nullable().describe("Null when it is global"),
  tier: z.enum(TIERS).describe("The page that it stands on"),
  tag: z.string().describe("What kind of statement it is"),
  topic: z.string().describe("What it is about"),
  gist: z.string().describe("Its short form"),
  text: z.string().describe("Its whole text"),
  line: z.string().describe("As wake-up gives it"),
  notes: z.string().describe("The page that holds its text, under its topic"),
  state: z.enum(ENTRY_STATES).describe("Only an indexed one reaches wake-up"),
  origin: z.enum(ENTRY_ORIGINS).describe("What wrote it"),
  time: z.string().describe("When it was said"),
  experiences: z.int().describe("How many occasions bear it out"),
  sources: z
    .array(z.object({ id: z.string().describe("For `get`"), time: z.string().describe("When it was said") }))
    .describe("The memories that it was drawn from"),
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

export const OvertakenOutput = z
  .array(
    z.object({
      name: z.string().describe("As the text names it"),
      kind: z.enum(["file", "script"]).describe("A script is one of a package.json"),
      now: z.string().optional().describe("Its path today, if it was renamed"),
    }),
  )
  .describe("What it names that the repository once had, and has since removed or renamed");
