import type * as z from "zod";
import { parseInput } from "../../base/input.ts";
import { say } from "../../base/locale/say.ts";
import type { ProgressListener } from "../../base/progress.ts";
import type { Config } from "../settings/settings.ts";
import type { Access, Caller } from "./caller.ts";
import type { Context, RequestOptions } from "./context.ts";

type Field<Input extends z.ZodObject> = keyof z.input<Input> & string;

/** One way to call an operation from the shell. Fields become flags: `as_of` is `--as-of`. */
export interface Command<Input extends z.ZodObject = z.ZodObject> {
  /** Such as `kg add`. */
  path: string;
  summary?: string;
  /** Fields given by position. A trailing `...` takes all remaining words. */
  args?: `${Field<Input>}${"" | "..."}`[];
  /** The fields offered as flags. All the others, unless given. */
  flags?: Field<Input>[];
  /** Flags that are not named after their field. */
  rename?: Partial<Record<Field<Input>, string>>;
  fixed?: Partial<z.input<Input>>;
  /** What follows the command in an example of its use, shown in its help. */
  example?: string;
}

export interface View {
  timeZone: string;
  /** Marks a match, where the reader can see that. */
  emphasise?(text: string): string;
  /** The reader is a person at a shell, and not a model that pays for each token. */
  isShell: boolean;
}

/** What an operation sees on the caller's own machine, where there may be no store. */
export interface Client {
  config: Config;
  caller: Caller;
  isRemote: boolean;
  progress: ProgressListener;
  /** Runs an operation on the store, wherever that is, skipping its `onClient`. */
  send(name: string, input: unknown, options?: RequestOptions): Promise<unknown>;
}

/** What the shell needs of an operation, and of a command that runs only on the user's machine. */
export interface Described<Input extends z.ZodObject = z.ZodObject, Output = unknown> {
  summary: string;
  /** A `z.strictObject`, with each field described. */
  input: Input;
  commands?: Command<Input>[];
  /** Its text is a `<haima>` frame, around stored text that it has made inert itself. */
  isFramed?: boolean;
  /** Compact text for a model or a person. The interfaces make it inert. Few need the input, so it is read on demand. */
  render(output: Output, view: View, input: () => z.output<Input>): string;
}

export interface Operation<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodType = z.ZodType>
  extends Described<Input, z.output<Output>> {
  output: Output;
  access: Access;
  /** Only haima's own hooks, panel or client call it, so it is left out of the public types and the reference. */
  internal?: true;
  /** For inputs that need more than `access`. */
  accessFor?(input: z.output<Input>): Access;
  /** The end user whom the input names, in whose store it then runs. */
  userIn?(input: z.output<Input>): string | undefined;
  /** Lists it in the default MCP set. Every field is accepted; only these are advertised, since each costs tokens. */
  tool?: { description: string; fields: Field<Input>[]; removes?: true };
  run(input: z.output<Input>, context: Context): Promise<z.output<Output>>;
  /** For work that needs the caller's own files. Returning undefined leaves it to `run`. */
  onClient?(input: z.output<Input>, client: Client): Promise<z.output<Output>> | undefined;
  /** The ids of what this result gave the caller, for warnings of drift and for strength by use. */
  shown?(output: z.output<Output>): string[];
}

/** Its name is its key in the registry. */
export function defineOperation<Input extends z.ZodObject, Output extends z.ZodType>(
  operation: Operation<Input, Output>,
): Operation<Input, Output> {
  return operation;
}

export function onlyReads({ access, accessFor }: Operation): boolean {
  return access === "read" && !accessFor;
}

export function inputFor({ input }: Pick<Described, "input">, given: unknown, next?: string): Record<string, unknown> {
  return parseInput(
    input,
    given,
    "INVALID_INPUT",
    next ?? say`The fields are: ${Object.keys(input.shape).join(", ") || "none"}.`,
  );
}
