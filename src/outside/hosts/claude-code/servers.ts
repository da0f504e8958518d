import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { userHome } from "../../../store/settings/home.ts";
import type { Environment } from "../../../store/settings/settings.ts";
import { objectOf, tryJson } from "../../sources/json.ts";

/** Where Claude Code lists its MCP servers, for the user or for the project in `directory`. */
export function claudeServersFile(variables: Environment, directory?: string): string {
  return directory
    ? join(directory, ".mcp.json")
    : join(variables.CLAUDE_CONFIG_DIR || userHome(variables), ".claude.json");
}

/** True in the plugin's MCP server when `setup` has registered another, whose tools the model would get a second time. */
export function isSparePlugin(environment: Environment, directory: string): boolean {
  if (!environment.CLAUDE_PLUGIN_ROOT) return false;
  return [claudeServersFile(environment), claudeServersFile(environment, directory)].some(
    (path) => existsSync(path) && "haima" in objectOf(objectOf(tryJson(readFileSync(path, "utf8"))).mcpServers),
  );
}
