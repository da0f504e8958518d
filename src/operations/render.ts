import type { HaimaError } from "../model/errors.ts";
import type { Warnings } from "../model/notice.ts";
import { inert } from "../text/inert.ts";
import { inputFor } from "./invoke.ts";
import { renderNotices } from "./knowledge/notices.ts";
import type { Described, View } from "./operation.ts";

/** The text of a result, safe for a terminal and for a prompt. */
export function renderResult(operation: Described, output: unknown, input: unknown, view: View): string {
  const text = operation.render(output, view, () => inputFor(operation, input));
  return [...renderNotices((output ?? {}) as Warnings).map(inert), operation.isFramed ? text : inert(text)].join("\n");
}

export function renderError({ code, message, next }: HaimaError): string {
  return inert(`${message} ${next} (${code})`);
}
