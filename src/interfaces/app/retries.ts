import { derivedId } from "../../base/ids.ts";
import type { RequestOptions } from "../../store/runtime/context.ts";
import type { OperationName } from "./operations.ts";

/** These send one job in parts, all under one request id, which makes it one batch. */
export const IN_PARTS: string[] = ["upload", "upload_foreign", "import_records"] satisfies OperationName[];

/** The same for the same input, whatever the order of its keys. */
export function fingerprintOf(input: unknown): string {
  const inOrder = (_key: string, value: unknown): unknown =>
    value && typeof value === "object" && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return derivedId("", JSON.stringify(input, inOrder));
}

/** Only the same write is a retry. Another one under a used request id would otherwise be dropped with no word. */
export function boundToInput(name: string, input: unknown, options: RequestOptions = {}): RequestOptions {
  if (!options.requestId || IN_PARTS.includes(name)) return options;
  return { ...options, requestId: derivedId("", options.requestId, name, fingerprintOf(input)) };
}
