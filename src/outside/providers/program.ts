import { execFile } from "node:child_process";
import { OWN_PROMPT_MARK } from "./own-prompt.ts";

const LONGEST_REPLY_BYTES = 8 << 20;
const LONGEST_REASON = 300;

export interface ProgramOptions {
  directory: string;
  environment: Record<string, string | undefined>;
  timeoutSeconds: number;
  signal: AbortSignal | undefined;
}

/** Gives a program a prompt on its stdin. It may be an agent host, so the call is marked for haima's hooks to ignore. */
export function runProgram(
  [program, ...args]: string[],
  prompt: (string | undefined)[],
  { directory, environment, timeoutSeconds, signal }: ProgramOptions,
): Promise<{ stdout: string; failure?: string }> {
  return new Promise((resolve) => {
    const options = {
      cwd: directory,
      env: { ...environment, HAIMA_INTERNAL: "1" },
      timeout: timeoutSeconds * 1000,
      maxBuffer: LONGEST_REPLY_BYTES,
      signal,
      windowsHide: true,
    };
    const child = execFile(program!, args, options, (error, stdout, stderr) => {
      if (!error) return resolve({ stdout });
      // Claude Code gives its reason on stdout.
      const said = (stderr.trim() || stdout.trim()).slice(-LONGEST_REASON);
      resolve({ stdout, failure: error.killed ? "no reply in time" : said || String(error.code) });
    });
    // A program that exits without reading is reported through its exit status.
    child.stdin?.on("error", () => {}).end(`${OWN_PROMPT_MARK}\n${prompt.filter(Boolean).join("\n\n")}`);
  });
}
