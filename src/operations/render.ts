import type { HaimaError } from "../model/errors.ts";
import { inert } from "../text/inert.ts";
import { inputFor } from "./invoke.ts";
import type { Described, View } from "./operation.ts";

/** The text of a result, safe for a terminal and for a prompt. */
export function renderResult(operation: Described, output: unknown, input: unknown, view: View): string {
  return inert(operation.render(output, view, inputFor(operation, input)));
}

export function renderError({ code, message, next }: HaimaError): string {
  return inert(`${message} ${next} (${code})`);
}
