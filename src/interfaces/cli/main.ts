import { CommanderError } from "commander";
import { asHaimaError, HaimaError } from "../../base/errors.ts";
import { type Language, languageOf } from "../../base/locale/language.ts";
import { say } from "../../base/locale/say.ts";
import { speaking } from "../../base/locale/speaking.ts";
import { oneLine } from "../../base/text/inert.ts";
import { inputFor } from "../../store/runtime/operation.ts";
import { loadConfig } from "../../store/settings/load.ts";
import type { Config, Environment } from "../../store/settings/settings.ts";
import { operationNamed, URGENT_OPERATIONS } from "../app/lookup.ts";
import type { OperationName } from "../app/operations.ts";
import { renderError, renderResult } from "../app/render.ts";
import { connect } from "../client/connect.ts";
import { translateCommandLine } from "../compat/command-line.ts";
import { createProgram, type Handler, type Target } from "./program.ts";
import { emphasisFor, paint, progressLine } from "./terminal.ts";

const SERVERS = ["mcp", "serve", "panel"];

/** JSON leaves the C1 controls raw, and some terminals obey them. */
function printJson(value: unknown): void {
  const json = JSON.stringify(value).replace(/[\u007f-\u009f]/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`);
  process.stdout.write(`${json}\n`);
}

async function execute(target: Target, input: Record<string, unknown>, config: Config, asJson: boolean): Promise<void> {
  if (input.text === "-") input.text = await (await import("node:stream/consumers")).text(process.stdin);
  const connection = connect(config, { directory: process.cwd() });
  const progress = progressLine();
  try {
    const output = target.name
      ? await connection.call(target.name, input as never, { onProgress: progress.show })
      : await target.described.run(inputFor(target.described, input), { connection, progress: progress.show, asJson });
    progress.clear();
    if (output === undefined) return;
    const view = { timeZone: config.time_zone, isShell: true, emphasise: emphasisFor(config.environment) };
    if (asJson) printJson(output);
    else process.stdout.write(`${paint(renderResult(target.described, output, input, view), view)}\n`);
    if (!target.name && target.described.hasFailed?.(output)) process.exitCode = 1;
    // The reply came first. No background process may be running to make the vector.
    if (target.name === "remember" && config.embeddings.model && !config.url) {
      for (const warning of (await connection.call("embed", { hurried: true })).warnings)
        process.stderr.write(`haima: ${oneLine(warning)}\n`);
    }
  } finally {
    progress.clear();
    await connection.close();
  }
}

async function targetsFor(command: string | undefined): Promise<Target[]> {
  const name = Object.keys(URGENT_OPERATIONS).find((urgent) => urgent.replace("_", "-") === command);
  return name
    ? [{ name: name as OperationName, described: await operationNamed(name) }]
    : (await import("./targets.ts")).ALL_TARGETS;
}

/** By the setting, else by the locale as POSIX ranks its variables. */
function languageFor({ HAIMA_LANGUAGE, LC_ALL, LC_MESSAGES, LANG }: Environment, config?: Config): Language {
  const tags = [config?.language, HAIMA_LANGUAGE, LC_ALL, LC_MESSAGES, LANG];
  return languageOf(tags.find((tag) => tag && tag !== "auto") ?? "en");
}

function usageError({ code, message }: CommanderError): HaimaError {
  const [, named, hint = ""] = /'(.*)'(?:\n(.*))?/s.exec(message) ?? [];
  const causes: Record<string, string> = {
    "commander.unknownCommand": say`unknown command '${named}'${hint && ` ${hint}`}.`,
    "commander.unknownOption": say`unknown option '${named}'${hint && ` ${hint}`}.`,
    "commander.missingArgument": say`missing required argument '${named}'.`,
  };
  return new HaimaError(
    "INVALID_INPUT",
    causes[code] ?? `${message.replace(/^error: /, "").replace(/\.$/, "")}.`,
    code === "commander.unknownOption"
      ? "Put -- before text that starts with a dash. Add --help to see the usage."
      : "Add --help to see the usage.",
  );
}

export async function main(givenArgs: string[], givenEnvironment: Environment): Promise<void> {
  // A reader that has seen enough, such as `head`, is no failure.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 1));
  const asJson = givenArgs.slice(0, [...givenArgs, "--"].indexOf("--")).includes("--json");
  // What programs and agents read stays in English.
  const spoken = <Result>(config: Config | undefined, work: () => Result | Promise<Result>): Promise<Result> =>
    speaking(asJson || SERVERS.includes(givenArgs[0]!) ? "en" : languageFor(givenEnvironment, config), work);
  try {
    const { args, environment } = translateCommandLine(givenArgs, givenEnvironment);
    const handle: Handler = async (target, input) => {
      const config = await spoken(undefined, () => loadConfig(environment));
      await spoken(config, () => execute(target, input, config, asJson));
    };
    const [first, ...rest] = args;
    if (args.every((arg) => arg === "--json"))
      return await handle({ name: undefined, described: (await import("./commands/welcome.ts")).welcome }, {});
    const listsAll = /^(?:help|--help|-h) --all$/.test(args.join(" "));
    const program = createProgram(await targetsFor(first), handle, listsAll);
    if (first === "--complete")
      console.log((await import("./commands/completion.ts")).candidatesFor(program, rest).join("\n"));
    else await program.parseAsync(listsAll ? ["--help"] : args, { from: "user" });
  } catch (thrown) {
    process.exitCode = thrown instanceof CommanderError ? thrown.exitCode : 1;
    if (thrown instanceof CommanderError && /help|version/i.test(thrown.code)) return;
    // The settings may be what is at fault.
    const config = await loadConfig(givenEnvironment).catch(() => undefined);
    const error = await spoken(config, () =>
      thrown instanceof CommanderError ? usageError(thrown) : asHaimaError(thrown),
    );
    if (asJson) printJson({ error: error.toJSON() });
    process.stderr.write(`haima: ${renderError(error)}\n`);
  }
}
