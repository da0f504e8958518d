import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import type { ModelHost } from "../../store/settings/sections/sleep.ts";
import type { Config } from "../../store/settings/settings.ts";
import { completion } from "./llm.ts";
import { runProgram } from "./program.ts";
import { jsonIn } from "./reply.ts";
import type { Llm } from "./types.ts";

/** What any of the hosts prints about a turn. */
const Event = z.object({
  type: z.string().optional(),
  is_error: z.boolean().optional(),
  result: z.string().optional(),
  response: z.string().optional(),
  item: z.object({ type: z.string(), text: z.string().optional() }).optional(),
  part: z.object({ text: z.string().optional() }).optional(),
  error: z.object({ message: z.string().optional(), data: z.object({ message: z.string() }).optional() }).optional(),
});
type Event = z.output<typeof Event>;

/** How to run a host with no tools, hooks, MCP servers or saved conversation. */
interface PlainMode {
  program: string;
  args: string[];
  /** Takes the system prompt, in place of the host's own. */
  systemFlag?: string;
  variables?: Record<string, string | undefined>;
  /** Written into the empty folder that it runs in. */
  files?: Record<string, string>;
  replyIn(event: Event): string | false | undefined;
}

export const PLAIN_MODES: Record<ModelHost, PlainMode> = {
  "claude-code": {
    program: "claude",
    // `--bare` would also ignore a subscription's sign-in.
    args: [
      "-p",
      "--safe-mode",
      "--tools",
      "",
      "--strict-mcp-config",
      "--no-session-persistence",
      "--output-format",
      "json",
    ],
    systemFlag: "--system-prompt",
    // Sleep may have been started by a hook of this very host.
    variables: { CLAUDE_CODE_MAX_RETRIES: "1", CLAUDECODE: undefined },
    replyIn: ({ result }) => result,
  },
  codex: {
    program: "codex",
    args: [
      ..."exec --skip-git-repo-check --ephemeral --ignore-user-config --ignore-rules -s read-only".split(" "),
      ...["hooks", "shell_tool", "multi_agent"].flatMap((feature) => ["--disable", feature]),
      ...["-c", 'web_search="disabled"', "--json", "-"],
    ],
    replyIn: ({ type, item }) => type === "item.completed" && item?.type === "agent_message" && item.text,
  },
  gemini: {
    program: "gemini",
    args: "-o json -e none --allowed-mcp-server-names none --policy deny.toml".split(" "),
    variables: { GEMINI_CLI_TRUST_WORKSPACE: "true" },
    files: {
      "deny.toml": '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n',
      ".gemini/settings.json": JSON.stringify({ hooksConfig: { enabled: false } }),
    },
    replyIn: ({ response }) => response,
  },
  opencode: {
    program: "opencode",
    args: "run --pure --format json --title haima".split(" "),
    variables: {
      OPENCODE_DB: ":memory:",
      OPENCODE_CONFIG_CONTENT: JSON.stringify({ permission: { "*": "deny" }, mcp: { haima: { enabled: false } } }),
    },
    replyIn: ({ type, part }) => type === "text" && part?.text,
  },
};

/** One JSON value, or one a line. */
function eventsIn(stdout: string): Event[] {
  const lines = stdout.split("\n");
  const values = lines.includes("{") ? [stdout] : lines.filter((line) => /^[[{]/.test(line));
  // The thinking of a model is not the host's: a tag inside a string must survive this parse.
  return values
    .flatMap((text) => [jsonIn(text.replaceAll("</think", "<\\/think"))].flat())
    .flatMap((value) => Event.safeParse(value).data ?? []);
}

/** The model that the user is signed in to in a host, if they let sleep use it. */
export function hostLlm({ sleep: { host, host_program }, llm, environment }: Config): Llm | undefined {
  if (!host) return undefined;
  const { program, args, systemFlag, variables, files = {}, replyIn } = PLAIN_MODES[host];
  return {
    model: host,
    async complete(request) {
      const { system = "Answer briefly.", prompt, signal } = request;
      const directory = await mkdtemp(join(tmpdir(), "haima-model-"));
      try {
        for (const [name, text] of Object.entries(files)) {
          await mkdir(dirname(join(directory, name)), { recursive: true });
          await writeFile(join(directory, name), text);
        }
        const { stdout, failure } = await runProgram(
          [host_program ?? program, ...args, ...(systemFlag ? [systemFlag, system] : [])],
          systemFlag ? [prompt] : [system, prompt],
          {
            directory,
            environment: { ...environment, ...variables, PWD: directory },
            timeoutSeconds: llm.timeout_seconds,
            signal,
          },
        );
        const events = eventsIn(stdout);
        const failed = events.findLast(({ is_error, error }) => is_error || error);
        if (failure === undefined && !failed?.is_error)
          return completion(request, events.flatMap((event) => replyIn(event) || []).join("\n"));
        const reason = failed?.error?.data?.message ?? failed?.error?.message ?? failed?.result ?? failure;
        const next = say`Check that ${program} runs and is signed in, or unset sleep.host.`;
        throw new HaimaError("PROVIDER_FAILED", say`${host} failed: ${reason?.slice(0, 300)}.`, next);
      } finally {
        await rm(directory, { recursive: true, force: true });
      }
    },
  };
}
