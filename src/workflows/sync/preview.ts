import * as z from "zod";

export const Preview = z.object({
  project: z.string().nullable().describe("The one project that would leave; null for the whole store"),
  records: z.record(z.string(), z.int()).describe("How many of each type"),
  samples: z
    .array(z.object({ type: z.string().describe("The kind of record"), text: z.string().describe("Its start") }))
    .describe("The start of a few of each"),
  note: z.string().describe("What stays here"),
});
export type Preview = z.output<typeof Preview>;

export function describePreview({ project, records, samples, note }: Preview): string {
  const lines = Object.entries(records).flatMap(([type, count]) => [
    `${type}: ${count}`,
    ...samples.flatMap((sample) => (sample.type === type ? `  ${JSON.stringify(sample.text)}` : [])),
  ]);
  const subject = project === null ? "This store" : `The project ${project}`;
  return [`${subject} would send${lines.length > 0 ? ":" : " nothing yet."}`, ...lines, note].join("\n");
}
