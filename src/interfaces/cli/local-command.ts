import type * as z from "zod";
import type { ProgressListener } from "../../base/progress.ts";
import type { Described } from "../../store/runtime/operation.ts";
import type { Connection } from "../client/connect.ts";

export interface Shell {
  /** Opens nothing until it is called. */
  connection: Connection;
  progress: ProgressListener;
  asJson: boolean;
}

/** A command that is no operation, because it acts on this machine: it starts a server, or edits a host's files. */
export interface LocalCommand<Input extends z.ZodObject = z.ZodObject, Output = unknown>
  extends Described<Input, Output> {
  /** Nothing is printed for undefined. */
  run(input: z.output<Input>, shell: Shell): Promise<Output>;
  /** Makes the exit code 1 although the result is printed. */
  hasFailed?(output: Output): boolean;
}

export function defineCommand<Input extends z.ZodObject, Output>(command: LocalCommand<Input, Output>): LocalCommand {
  return command as unknown as LocalCommand;
}
