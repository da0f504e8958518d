import { execFile } from "node:child_process";
import { join } from "node:path";
import { userHome } from "../../../store/settings/home.ts";
import type { Environment } from "../../../store/settings/settings.ts";
import { ADAPTERS, type Host } from "../names.ts";
import { programPath, shellLine } from "./launch.ts";

const PATIENCE_MS = 20_000;

function versionOf(program: string, environment: Environment): Promise<string | undefined> {
  // On Windows npm installs a script, which only a shell can start.
  const shell = program.endsWith(".cmd");
  const options = { env: environment, timeout: PATIENCE_MS, windowsHide: true, shell };
  return new Promise((resolve) => {
    execFile(shell ? shellLine([program], "win32") : program, ["--version"], options, (error, stdout) =>
      resolve(error ? undefined : /\d+\.\d+\.\d+/.exec(stdout)?.[0]),
    ).stdin?.end();
  });
}

/** Whether the installed host's hooks can call an MCP tool. Undefined when its program does not say. */
export async function canCallServer(host: Host, environment: Environment): Promise<boolean | undefined> {
  const { callsServer, root } = ADAPTERS[host];
  if (!callsServer) return false;
  // A host's own installer may leave it off the PATH of a desktop program.
  const folders = [join(userHome(environment), ".local", "bin"), join(root(environment), "local")];
  const program = programPath(callsServer.program, environment, [".exe", ".cmd", ""], folders);
  const version = program && (await versionOf(program, environment));
  return version ? version.localeCompare(callsServer.since, "en", { numeric: true }) >= 0 : undefined;
}
