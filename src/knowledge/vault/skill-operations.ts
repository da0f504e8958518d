import * as z from "zod";
import { oneLine, quote } from "../../base/text/inert.ts";
import { Label } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { isoTime } from "../../store/runtime/when.ts";
import { pageName } from "./page.ts";
import { Edited, edited, PageText, renderEdited } from "./page-operations.ts";

export const skills = defineOperation({
  summary: "List the approved skills, or read one",
  access: "read",
  input: z.strictObject({
    name: Label.optional().describe("The skill to read"),
    proposed: z.boolean().optional().describe("Those that await approval"),
  }),
  output: z.object({
    skills: z
      .array(
        z.object({
          name: z.string().describe("The skill's name"),
          description: z.string().describe("When to use it"),
          id: z.string().describe("For `get`"),
          version: z.string().describe("For `approve_skill`. It differs once any of its files does"),
          page: z.string().describe("The page that holds it"),
          agent: z.string().describe("Who wrote it"),
          time: z.string().describe("When"),
          text: z.string().optional().describe("With `name`: all its files"),
        }),
      )
      .describe("Those that were listed"),
  }),
  commands: [
    { path: "skill list", summary: "List the approved skills", flags: ["proposed"] },
    { path: "skill read", summary: "Read a skill", args: ["name"], example: "release" },
  ],
  async run({ name, proposed }, context) {
    const { listSkills, requireSkill } = await import("./skills.ts");
    const type = proposed ? "proposal" : "skill";
    const found = name ? [await requireSkill(context, type, name)] : await listSkills(context, type);
    return {
      skills: found.map(({ pages, ...skill }) => ({
        ...skill,
        id: pages[0].id,
        page: pageName(pages[0]),
        agent: pages[0].agent,
        time: isoTime(pages[0].time),
        ...(name && { text: pages.map(({ text }) => text).join("\n\n") }),
      })),
    };
  },
  render: ({ skills }, _view, input) =>
    skills
      .map(({ name, description, id, version, text }) => {
        if (!text) return oneLine(`${name}: ${description}`);
        const approval = input().proposed
          ? oneLine(`To approve this very text: haima skill approve ${JSON.stringify(name)} --as-read ${version}`)
          : [];
        return [oneLine(`[${id}] ${name}`), quote(text.trimEnd()), approval].flat().join("\n");
      })
      .join("\n") || "No skills.",
  shown: ({ skills }) => skills.flatMap(({ id, text }) => (text ? id : [])),
});

export const proposeSkill = defineOperation({
  summary: "Propose a skill for a person to approve",
  access: "write",
  input: z.strictObject({ name: Label.describe("Its name"), text: PageText.describe("Markdown") }),
  output: Edited,
  commands: [{ path: "skill propose", args: ["name", "text..."], example: "release Tag the commit, then publish" }],
  async run({ name, text }, context) {
    const { proposeSkill } = await import("./skills.ts");
    return edited(await proposeSkill(context, name, text), context);
  },
  render: renderEdited,
});

export const approveSkill = defineOperation({
  summary: "Approve a proposed skill",
  access: "owner",
  input: z.strictObject({
    name: Label.describe("The proposal"),
    version: Label.optional().describe("The version that you read. Any other is refused"),
    id: Label.optional().describe("The same, by the id of a proposal that is one file"),
    reject: z.boolean().optional().describe("Delete the proposal instead"),
  }),
  output: Edited,
  commands: [
    {
      path: "skill approve",
      args: ["name"],
      flags: ["version", "id"],
      rename: { version: "as-read" },
      example: "release",
    },
    {
      path: "skill reject",
      summary: "Delete a proposed skill",
      args: ["name"],
      flags: [],
      fixed: { reject: true },
      example: "release",
    },
  ],
  async run({ name, id, version = id, reject }, context) {
    const { decideSkill } = await import("./skills.ts");
    return edited(await decideSkill(context, name, !reject, version), context);
  },
  render: renderEdited,
});
