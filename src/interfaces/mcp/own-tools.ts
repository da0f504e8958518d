import * as z from "zod";
import { onlyReads } from "../../store/runtime/operation.ts";
import type { OperationName } from "../app/operations.ts";
import { allOperations } from "../app/operations.ts";
import { renderResult } from "../app/render.ts";
import { advertisedSchema, type Tool } from "../client/tool.ts";

/** The named operations as tools, or else those of the default set. */
export function ownTools(names?: OperationName[]): Tool[] {
  return allOperations().flatMap(([name, operation]): Tool[] => {
    if (names ? !names.includes(name) : !operation.tool) return [];
    const {
      description = operation.summary,
      fields = Object.keys(operation.input.shape),
      removes,
    } = operation.tool ?? {};
    const inputSchema = advertisedSchema(
      z.object(Object.fromEntries(fields.map((field) => [field, operation.input.shape[field]]))),
    );
    const run: Tool["run"] = async (input, { call, config }) => {
      const output = await call(name, input as never);
      const text = renderResult(operation, output, input, { timeZone: config.time_zone, isShell: false });
      return { content: [{ type: "text", text }], structuredContent: output as Record<string, unknown> };
    };
    const effect = onlyReads(operation) ? "reads" : removes ? "removes" : "adds";
    return [{ name, description, inputSchema, effect, isOwn: true, run }];
  });
}
