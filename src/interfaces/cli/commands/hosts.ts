import * as z from "zod";
import { say } from "../../../base/locale/say.ts";
import { inert } from "../../../base/text/inert.ts";
import { HOSTS } from "../../../outside/hosts/names.ts";
import { Name } from "../../../store/runtime/fields.ts";
import { connect } from "../../client/connect.ts";
import { defineCommand, type LocalCommand } from "../local-command.ts";

async function ask(question: string): Promise<boolean> {
  const { createInterface } = await import("node:readline/promises");
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const lines = inert(question).split("\n");
  for (const line of lines.slice(0, -1)) process.stderr.write(`${line}\n`);
  try {
    return /^y/i.test((await terminal.question(`${lines.at(-1)} [y/N] `)).trim());
  } finally {
    terminal.close();
  }
}

const setup = defineCommand({
  summary: "Connect an agent host: its MCP server, and its hooks or plugin",
  input: z.strictObject({
    host: z.enum(HOSTS).optional().describe("Default: each that is installed"),
    scope: z.enum(["user", "project"]).default("user").describe("For all your work, or this repository"),
    agent: Name.optional().describe("Its name as an author. Default: the host's"),
    remove: z.boolean().optional().describe("Disconnect it; its memories stay"),
    dry_run: z.boolean().optional().describe("Show the change, and make none"),
    yes: z.boolean().optional().describe("Do not ask"),
    backfill: z.boolean().optional().describe("Also read its past conversations"),
    sleep_model: z.boolean().optional().describe("Let sleep use the host's signed-in model, on your plan or credit"),
    palace_env: z.boolean().optional().describe("Use the server in ~/.config/palace-daemon/env"),
  }),
  commands: [{ path: "setup", args: ["host"], example: "claude-code --dry-run" }],
  async run(input, { connection, progress }) {
    const { setup } = await import("../../setup/setup.ts");
    const { offerEmbeddings } = await import("../../setup/setup-embeddings.ts");
    const user = { directory: process.cwd(), progress, ask: process.stdin.isTTY ? ask : undefined };
    return offerEmbeddings(connection.config, input, user, await setup(connection.config, input, user));
  },
  render({ changes, applied, backfilled, notes, learnt }, _view, input) {
    const { yes, dry_run } = input();
    // Someone who was asked has seen the change already.
    const shown = yes || dry_run ? changes.map(({ path, diff }) => `${path}\n${diff}\n`) : [];
    const outcome = changes.length === 0 ? "Nothing to change." : applied ? "Done." : "Nothing was changed.";
    return [
      ...shown,
      outcome,
      ...(backfilled === null ? [] : [`Past messages read: ${backfilled}.`]),
      ...notes,
      ...(learnt ? ["", ...learnt] : []),
    ].join("\n");
  },
});

const capture = defineCommand({
  summary: "Control what is captured from hosts",
  input: z.strictObject({
    action: z.enum(["status", "pause", "resume", "exclude", "include", "now"]),
    target: z.string().optional().describe("A folder or a project's name. Default: this folder"),
    minutes: z.number().positive().max(525_600).optional().describe("Resume by itself after this long"),
  }),
  commands: [
    {
      path: "capture status",
      summary: "Show each host's last capture and last error",
      flags: [],
      fixed: { action: "status" },
    },
    {
      path: "capture pause",
      summary: "Never capture what is said from now until `resume`",
      flags: ["minutes"],
      fixed: { action: "pause" },
      example: "--minutes 30",
    },
    { path: "capture resume", summary: "End a pause", flags: [], fixed: { action: "resume" } },
    {
      path: "capture exclude",
      summary: "Never capture or backfill a folder's or a project's conversations",
      args: ["target"],
      flags: [],
      fixed: { action: "exclude" },
      example: "~/code/secret",
    },
    {
      path: "capture include",
      summary: "Lift an exclusion",
      args: ["target"],
      flags: [],
      fixed: { action: "include" },
      example: "~/code/secret",
    },
    {
      path: "capture now",
      summary: "Import what is waiting, and whatever the hooks missed",
      flags: [],
      fixed: { action: "now" },
    },
  ],
  run: async (input, { connection }) =>
    (await import("../../../workflows/capture/control.ts")).controlCapture(
      connect,
      connection.config,
      input,
      process.cwd(),
    ),
  hasFailed: ({ errors = [] }) => errors.length > 0,
  render: ({ paused, exclude, waiting, hosts, added }) =>
    [
      ...(added === undefined ? [] : [`${added} added.`]),
      `Capture is ${paused ? "paused" : "on"}. Conversations waiting: ${waiting}.`,
      ...exclude.map((rule) => `Excluded: ${rule}`),
      ...hosts.map(
        ({ host, last_success, last_error, last_error_time }) =>
          `${host}: last capture ${last_success ?? "never"}${last_error ? `; last error ${last_error_time}: ${last_error}` : ""}`,
      ),
    ].join("\n"),
});

const doctor = defineCommand({
  summary: "Check the store, the models and each host, and name the fix for what is wrong",
  input: z.strictObject({ fix: z.boolean().optional().describe("Make the fixes that can lose nothing") }),
  commands: [{ path: "doctor", example: "--fix" }],
  run: async ({ fix = false }, { connection }) => (await import("../../setup/doctor.ts")).doctor(connection, fix),
  hasFailed: ({ ok }) => !ok,
  render: ({ checks }) =>
    checks
      .map(
        ({ name, ok, detail, fix, fixed }) =>
          `${(fixed ? "fixed" : ok ? "ok" : "FAIL").padEnd(6)}${say(name)}: ${say(detail)}${fix ? `\n      ${say(fix)}` : ""}`,
      )
      .join("\n"),
});

/** The entry point runs a hook before it gets here. This gives it its help, and serves `haima --json hook`. */
const hook = defineCommand({
  summary: "Take a host's event on stdin; `setup` registers this",
  input: z.strictObject({
    host: z.enum(HOSTS).optional().describe("Told from the event if left out"),
    agent: z.string().optional().describe("The author of what is captured"),
    home: z.string().optional().describe("The data folder"),
    event: z.string().optional().describe("The event's name, for a host that sends none"),
  }),
  commands: [{ path: "hook", example: "--host claude-code" }],
  async run(input, { connection }) {
    const flags = Object.entries(input).map(([name, value]) => `--${name}=${value}`);
    return (await import("../../hooks/hook.ts")).runHook(flags, connection.config.environment);
  },
  render: () => "",
});

export const hostsCommands: LocalCommand[] = [setup, capture, doctor, hook];
