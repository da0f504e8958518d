import { CommanderError } from "commander";
import { asHaimaError, HaimaError } from "../../base/errors.ts";
import { oneLine } from "../../base/text/inert.ts";
import { inputFor } from "../../store/runtime/operation.ts";
import { loadConfig } from "../../store/settings/load.ts";
import type { Environment } from "../../store/settings/settings.ts";
import { operationNamed, URGENT_OPERATIONS } from "../app/lookup.ts";
import type { OperationName } from "../app/operations.ts";
import { renderError, renderResult } from "../app/render.ts";
import { connect } from "../client/connect.ts";
import { translateCommandLine } from "../compat/command-line.ts";
import { reportsFindings, sayLines, speaker } from "./language.ts";
import { createProgram, type Target } from "./program.ts";
import { emphasisFor, paint, progressLine } from "./terminal.ts";

/** JSON leaves the C1 controls raw, and some terminals obey them. */
function printJson(value: unknown): void {
  const json = JSON.stringify(value).replace(/[\u007f-\u009f]/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`);
  process.stdout.write(`${json}\n`);
}

async function execute(
  target: Target,
  input: Record<string, unknown>,
  environment: Environment,
  asJson: boolean,
  isFindings: boolean,
): Promise<void> {
  if (input.text === "-") input.text = await (await import("node:stream/consumers")).text(process.stdin);
  const config = await loadConfig(environment);
  const connection = connect(config, { directory: process.cwd() });
  const progress = progressLine();
  try {
    const output = target.name
      ? await connection.call(target.name, input as never, { onProgress: progress.show })
      : await target.described.run(inputFor(target.described, input), { connection, progress: progress.show, asJson });
    progress.clear();
    if (output === undefined) return;
    const view = { timeZone: config.time_zone, isShell: true, emphasise: emphasisFor(environment) };
    if (asJson) {
      printJson(output);
    } else {
      const text = renderResult(target.described, output, input, view);
      const said = isFindings ? sayLines(await speaker(environment, config.language), text) : text;
      process.stdout.write(`${paint(said, view)}\n`);
    }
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

export async function main(givenArgs: string[], givenEnvironment: Environment): Promise<void> {
  // A reader that has seen enough, such as `head`, is no failure.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 1));
  const asJson = givenArgs.slice(0, [...givenArgs, "--"].indexOf("--")).includes("--json");
  try {
    const { args, environment } = translateCommandLine(givenArgs, givenEnvironment);
    await createProgram(await targetsFor(args[0]), (target, input) =>
      execute(target, input, environment, asJson, reportsFindings(args[0])),
    ).parseAsync(args, {
      from: "user",
    });
  } catch (thrown) {
    process.exitCode = thrown instanceof CommanderError ? thrown.exitCode : 1;
    if (thrown instanceof CommanderError && /help|version/i.test(thrown.code)) return;
    const error =
      thrown instanceof CommanderError
        ? new HaimaError(
            "INVALID_INPUT",
            `${thrown.message.replace(/^error: /, "").replace("\n", " ")}.`,
            `${thrown.code === "commander.unknownOption" ? "Put -- before text that starts with a dash. " : ""}Add --help to see the usage.`,
          )
        : asHaimaError(thrown);
    if (asJson) printJson({ error: error.toJSON() });
    // The settings may be what is at fault.
    const config = await loadConfig(givenEnvironment).catch(() => undefined);
    const say = await speaker(asJson ? {} : givenEnvironment, asJson ? "en" : config?.language);
    process.stderr.write(`haima: ${renderError(new HaimaError(error.code, say(error.message), say(error.next)))}\n`);
  }
}
