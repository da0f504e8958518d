import * as z from "zod";
import { plural } from "../../base/text/plural.ts";
import { defineOperation } from "../../store/runtime/operation.ts";

const Timing = z.object({
  name: z.string().describe("What was timed"),
  runs: z.int().describe("How often"),
  p50_ms: z.number().optional().describe("The median time"),
  p95_ms: z.number().optional().describe("The time that 95% stayed within"),
  recall: z.number().optional().describe("Of the exact ten nearest, the percentage found"),
  error: z.string().optional().describe("Why it could not be timed"),
});

function line({ name, p50_ms, p95_ms, recall, error }: z.output<typeof Timing>): string {
  const figures = `median ${p50_ms} ms, p95 ${p95_ms} ms${recall === undefined ? "" : `, recall@10 ${recall}%`}`;
  return `${name.padEnd(20)} ${error ? `failed: ${error}` : figures}`;
}

export const benchmark = defineOperation({
  summary: "Time keyword search, vector search and the models on your own store",
  access: "owner",
  input: z.strictObject({ queries: z.int().min(1).max(1_000).default(30).describe("How many to time") }),
  output: z.object({
    passages: z.int().describe("The size of the store"),
    timings: z.array(Timing).describe("One for each kind of request"),
  }),
  commands: [{ path: "benchmark" }],
  run: async ({ queries }, context) => (await import("./benchmark.ts")).benchmark(context, queries),
  render: ({ passages, timings }) => [`On ${plural(passages, "passage")}:`, ...timings.map(line)].join("\n"),
});
