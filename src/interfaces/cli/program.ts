import { Argument, Option, Command as Program } from "commander";
import * as z from "zod";
import { unwrap } from "../../base/input.ts";
import { VERSION } from "../../base/package.ts";
import type { Command, Described } from "../../store/runtime/operation.ts";
import type { OperationName } from "../app/operations.ts";
import { firstScreen } from "./help.ts";
import type { LocalCommand } from "./local-command.ts";

export type Target = { name: OperationName; described: Described } | { name: undefined; described: LocalCommand };
export type Handler = (target: Target, input: Record<string, unknown>) => Promise<void>;

function describe(schema: z.ZodType): string {
  const inner = unwrap(schema);
  const fallback = schema instanceof z.ZodDefault ? String(schema.def.defaultValue) : "";
  const notes = [
    inner instanceof z.ZodEnum && inner.options.join(", "),
    fallback && !(inner instanceof z.ZodBoolean) && `default ${fallback}`,
  ];
  const note = notes.filter(Boolean).join("; ");
  return `${schema.description ?? inner.description ?? ""}${note && ` (${note})`}`;
}

/** For completion alone: commander's own `choices` would also refuse another letter case, which an operation takes. */
function withChoices<Part extends Option | Argument>(part: Part, schema: z.ZodType): Part {
  const inner = unwrap(schema);
  return Object.assign(part, inner instanceof z.ZodEnum && { argChoices: inner.options.map(String) });
}

function optionFor(flag: string, schema: z.ZodType): Option {
  const inner = unwrap(schema);
  if (inner instanceof z.ZodBoolean) {
    const isOn = schema instanceof z.ZodDefault && schema.def.defaultValue === true;
    return isOn
      ? new Option(`--no-${flag}`, `Turn off: ${describe(schema)}`)
      : new Option(`--${flag}`, describe(schema));
  }
  const option = withChoices(new Option(`--${flag} <value>`, describe(schema)), schema);
  return inner instanceof z.ZodArray
    ? option.argParser<string[]>((value, earlier = []) => [...earlier, value])
    : option;
}

function addCommand(
  program: Program,
  target: Target,
  { path, summary, args = [], flags, rename, fixed = {}, example }: Command,
  handle: Handler,
): void {
  const shape: Record<string, z.ZodType> = target.described.input.shape;
  const command = path
    .split(" ")
    .reduce((parent, name) => parent.commands.find((child) => child.name() === name) ?? parent.command(name), program);
  command.description(summary ?? target.described.summary);
  command.addHelpText("after", `\nExample:\n  ${["haima", path, example].join(" ").trim()}`);
  const positional = args.map((arg) => arg.replace("...", ""));
  for (const [index, field] of positional.entries()) {
    const term = shape[field]!.isOptional() ? `[${args[index]}]` : `<${args[index]}>`;
    command.addArgument(withChoices(new Argument(term, describe(shape[field]!)), shape[field]!));
  }
  const named = flags ?? Object.keys(shape).filter((field) => !positional.includes(field) && !(field in fixed));
  const options = named.map(
    (field) => [field, optionFor(rename?.[field] ?? field.replaceAll("_", "-"), shape[field]!)] as const,
  );
  for (const [, option] of options) command.addOption(option);
  command.action(() => {
    const input: Record<string, unknown> = { ...fixed };
    for (const [field, option] of options) input[field] = command.getOptionValue(option.attributeName());
    for (const [index, field] of positional.entries()) {
      const value = command.processedArgs[index];
      input[field] = Array.isArray(value) && !(unwrap(shape[field]!) instanceof z.ZodArray) ? value.join(" ") : value;
    }
    return handle(target, input);
  });
}

/** Commands, derived from the operations. It throws a `CommanderError` where commander would exit. */
export function createProgram(targets: Target[], handle: Handler, listsAll = false): Program {
  const program = new Program("haima")
    .description("One long-term memory for all your AI agents")
    .version(VERSION)
    .option("--json", "Print the result as JSON")
    .exitOverride()
    .configureOutput({ outputError: () => undefined })
    .configureHelp({
      showGlobalOptions: true,
      subcommandTerm: (command) => command.name(),
      optionDescription: ({ description }) => description,
      argumentDescription: ({ description }) => description,
    });
  for (const target of targets)
    for (const command of target.described.commands ?? []) addCommand(program, target, command, handle);
  for (const group of program.commands.filter((command) => !command.description())) {
    group.description(group.commands.map((command) => command.name()).join(" | "));
    group.addHelpText("after", `\nExample:\n  haima ${group.name()} ${group.commands[0]!.name()} --help`);
  }
  if (!listsAll) program.helpInformation = () => firstScreen(program.description());
  return program;
}
