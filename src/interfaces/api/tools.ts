import { jsonSchema, type ToolSet, tool } from "ai";
import type { CallOptions } from "./call-options.ts";
import type { Haima } from "./haima.ts";
import { METHODS, TOOLS } from "./tables/operations.ts";

/** The tools of haima's MCP server but `ingest`, which would let a model read the program's own files. */
export type ToolName =
  | "search"
  | "get"
  | "browse"
  | "remember"
  | "forget"
  | "facts"
  | "record_fact"
  | "write_page"
  | "task"
  | "wake_up"
  | "status";

const EVERYDAY: ToolName[] = ["search", "get", "remember", "forget"];

type Method = (input: unknown, options: CallOptions) => Promise<unknown>;

/**
 * Tools with which a model uses this memory: by default `search`, `get`, `remember` and `forget`.
 *
 * @example
 * await generateText({ model, prompt, tools: memoryTools(memory.forUser(id)) });
 */
export function memoryTools(memory: Haima, names: ToolName[] = EVERYDAY): ToolSet {
  const tools = names.map((name) => {
    const { description, inputSchema } = TOOLS[name]!;
    const fields = Object.keys(inputSchema.properties ?? {});
    const method = memory[METHODS[name] as keyof Haima] as Method;
    // The program's handle may purge and keep secrets, so a model gets only the fields that it was offered.
    const execute = (input: object, { abortSignal }: { abortSignal?: AbortSignal }): Promise<unknown> =>
      method(Object.fromEntries(Object.entries(input).filter(([key]) => fields.includes(key))), {
        signal: abortSignal,
      });
    return [name, tool({ description, inputSchema: jsonSchema<object>(inputSchema), execute })];
  });
  return Object.fromEntries(tools);
}
