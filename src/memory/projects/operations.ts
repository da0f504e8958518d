import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { plural } from "../../base/text/plural.ts";
import { Label } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { projectToRead, projectToWrite } from "./names.ts";
import { changeProject, listProjects, moveRecords } from "./record.ts";

export const isolateProject = defineOperation({
  summary: "Hide a project from all others",
  access: "owner",
  input: z.strictObject({
    project: Label.optional().describe("Default: the current one"),
    isolated: z.boolean().default(true).describe("False opens it again"),
  }),
  output: z.object({
    project: z.string().describe("Its full name"),
    isolated: z.boolean().describe("Other projects cannot see it"),
  }),
  commands: [
    { path: "project isolate", args: ["project"], flags: [], example: "shop" },
    {
      path: "project share",
      summary: "End a project's isolation",
      args: ["project"],
      flags: [],
      fixed: { isolated: false },
      example: "shop",
    },
  ],
  async run({ project: name, isolated }, context) {
    const project = (await projectToRead(context, name)) ?? (await projectToWrite(context, undefined));
    if (!project) throw new HaimaError("INVALID_INPUT", "project: required outside a repository.", "Name the project.");
    await changeProject(context, project, isolated ? "isolate" : "share", { isolated, mergedInto: null });
    return { project, isolated };
  },
  render: ({ project, isolated }) => `${project} is ${isolated ? "isolated" : "shared"}.`,
});

export const mergeProject = defineOperation({
  summary: "Move one project's memories into another, as after renaming a folder",
  access: "owner",
  input: z.strictObject({
    from: Label.describe("The old name, which then stands for the new"),
    into: Label.optional().describe("Default: the current project"),
  }),
  output: z.object({
    from: z.string().describe("The project that was emptied"),
    into: z.string().describe("The project that has its records"),
    moved: z.int().describe("How many memories moved"),
  }),
  commands: [{ path: "project merge", args: ["from", "into"], example: "old-shop shop" }],
  async run(input, context) {
    const projects = await listProjects(context.db);
    const from = await projectToRead(context, input.from);
    const into = await projectToWrite(context, input.into);
    const old = projects.find(({ name }) => name === from);
    if (!old)
      throw new HaimaError("NOT_FOUND", say`There is no project "${input.from}".`, "`haima browse` lists them.");
    if (!into || into === from)
      throw new HaimaError("INVALID_INPUT", "into: name another project.", "`haima browse` lists them.");
    const isolated = old.isolated || projects.some((project) => project.name === into && project.isolated);
    await changeProject(context, into, "update", { isolated, mergedInto: null });
    const { memory: moved = 0 } = await moveRecords(context, old.name, into);
    await changeProject(context, old.name, "merge", { mergedInto: into });
    return { from: old.name, into, moved };
  },
  render: ({ from, into, moved }) => `Moved ${plural(moved, "memory", "memories")} from ${from} to ${into}.`,
});
