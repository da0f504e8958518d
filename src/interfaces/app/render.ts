import type { HaimaError } from "../../base/errors.ts";
import { inert } from "../../base/text/inert.ts";
import { renderNotices } from "../../recall/drift/render.ts";
import type { Warnings } from "../../store/records/notice.ts";
import type { Described, View } from "../../store/runtime/operation.ts";
import { inputFor } from "../../store/runtime/operation.ts";

/** The text of a result, safe for a terminal and for a prompt. */
export function renderResult(operation: Described, output: unknown, input: unknown, view: View): string {
  const text = operation.render(output, view, () => inputFor(operation, input));
  return [...renderNotices((output ?? {}) as Warnings).map(inert), operation.isFramed ? text : inert(text)].join("\n");
}

export function renderError({ code, message, next }: HaimaError): string {
  return inert(`${message} ${next} (${code})`);
}
