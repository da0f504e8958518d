import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { oneLine, quote } from "../../base/text/inert.ts";
import { plural } from "../../base/text/plural.ts";
import { dayOf } from "../../base/text/time.ts";
import { Label } from "../../store/runtime/fields.ts";
import { defineOperation, type View } from "../../store/runtime/operation.ts";

const LONGEST_WORDING = 1_000;
const SOURCES_SHOWN = 4;

const LessonOutput = z.object({
  id: z.string().describe("The lesson's id"),
  project: z.string().nullable().describe("Null when it is global"),
  text: z.string().describe("The failure, the remedy and how often it worked, as an agent is told it"),
  failure: z
    .object({
      command: z.string().describe("The command that failed"),
      error: z.string().describe("The lines that say why"),
    })
    .describe("What went wrong"),
  remedy: z
    .object({
      kind: z.enum(["changed", "first", "edit"]).describe("A changed command, one that was needed first, or an edit"),
      command: z.string().optional().describe("The command to run, where it is one"),
      said: z.string().optional().describe("What the agent said of it"),
      bypass: z.boolean().describe("It switched a check off, and fixed nothing"),
    })
    .describe("What got past it"),
  wording: z.string().nullable().describe("The user's own words, which take the place of the derived ones"),
  state: z.enum(["active", "dropped", "stopped"]).describe("Dropped by the user, or its remedy stopped working"),
  times: z.int().describe("How often the failure happened"),
  conversations: z.int().describe("In how many conversations"),
  worked: z.int().describe("How often the remedy got past it"),
  failed_again: z.int().describe("How often the remedy was tried, and did not"),
  time: z.string().describe("When it last worked"),
  sources: z.array(z.string()).describe("Ids of steps and messages, for `get`"),
});
type LessonOutput = z.output<typeof LessonOutput>;

const STATES = { active: undefined, dropped: "dropped", stopped: "stopped working" };

function renderLesson(lesson: LessonOutput, { timeZone }: View, namesProject: boolean = false): string {
  const { id, project, text, state, times, conversations, time, sources } = lesson;
  const about = [
    `[${id}] failed ${times === 1 ? "once" : `${times} times in ${plural(conversations, "conversation")}`}`,
    `last worked ${dayOf(Date.parse(time), timeZone)}`,
    namesProject && project,
    STATES[state],
  ];
  return `${oneLine(about.filter(Boolean).join(" · "))}\n${quote(text)}\nSources: ${sources.slice(0, SOURCES_SHOWN).join(", ")}`;
}

export const lessons = defineOperation({
  summary: "List what got past a project's failed commands, the most repeated first",
  access: "read",
  input: z.strictObject({
    project: Label.optional().describe("Default: the current one, or outside any, all"),
    dropped: z.boolean().optional().describe("Also those that were dropped, or stopped working"),
    limit: z.int().min(1).max(1_000).default(20).describe("Most lessons"),
  }),
  output: z.object({
    project: z.string().nullable().describe("Whose lessons these are"),
    lessons: z.array(LessonOutput).describe("The most repeated first"),
    total: z.int().describe("How many there are, beyond the limit too"),
    elsewhere: z.array(z.string()).optional().describe("When this project has none: the projects that have"),
    by_week: z
      .array(
        z.object({
          week: z.string().describe("Its Monday"),
          failures: z.int().describe("Commands that failed"),
          repeated: z.int().describe("Those that had failed so before"),
        }),
      )
      .describe("Failed commands, and those of them that an earlier conversation had met"),
  }),
  commands: [{ path: "lessons", example: "--project shop" }],
  run: async (input, context) => (await import("./list.ts")).listLessons(context, input),
  render({ project, lessons: listed, total, elsewhere }, view) {
    if (total === 0)
      return oneLine(
        `No lessons${project ? ` in ${project}` : ""} yet. One is learnt when a command fails and an agent gets past it.${elsewhere ? ` These projects have some: ${elsewhere.join(", ")}.` : ""}`,
      );
    return [
      ...listed.map((lesson) => renderLesson(lesson, view, project === null)),
      ...(total > listed.length ? [`${total - listed.length} more; raise limit to see them.`] : []),
    ].join(view.isShell ? "\n\n" : "\n");
  },
});

export const reviseLesson = defineOperation({
  summary: "Drop a lesson, bring it back, or put it in your own words",
  // Agents are told a wording unasked, so none may write one.
  access: "owner",
  input: z.strictObject({
    id: Label.describe("The lesson's id"),
    wording: z.string().max(LONGEST_WORDING).nullish().describe("What agents are told; empty for the derived words"),
    dropped: z.boolean().optional().describe("Never tell it again"),
  }),
  output: z.object({ lesson: LessonOutput.describe("As it now stands"), batch: z.string().describe("For `undo`") }),
  commands: [
    {
      path: "lessons drop",
      summary: "Never tell a lesson again",
      args: ["id"],
      flags: [],
      fixed: { dropped: true },
      example: "l4k9wq2m7xh3c8ta",
    },
    {
      path: "lessons restore",
      summary: "Tell a dropped lesson again",
      args: ["id"],
      flags: [],
      fixed: { dropped: false },
      example: "l4k9wq2m7xh3c8ta",
    },
    {
      path: "lessons edit",
      summary: "Put a lesson in your own words",
      args: ["id", "wording..."],
      flags: [],
      example: 'l4k9wq2m7xh3c8ta "Run the tests with pnpm"',
    },
  ],
  async run({ id, ...changes }, context) {
    if (changes.wording === undefined && changes.dropped === undefined)
      throw new HaimaError(
        "INVALID_INPUT",
        "Nothing is to be changed.",
        say("Give a wording, or say whether it is dropped."),
      );
    return { lesson: await (await import("./revise.ts")).revise(context, id, changes), batch: context.batch.id };
  },
  render: ({ lesson }, view) => renderLesson(lesson, view),
});
