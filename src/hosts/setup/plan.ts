import { join } from "node:path";
import { userHome } from "../../runtime/home.ts";
import { claudeCodeChanges } from "../claude-code/setup.ts";
import { codexChanges } from "../codex/setup.ts";
import { dshChanges } from "../dsh/setup.ts";
import type { Host } from "../names.ts";
import { opencodeChanges } from "../opencode/setup.ts";
import type { Change } from "./change.ts";
import type { Target } from "./entries.ts";
import { mcpServers } from "./entries.ts";

function serverOnly(...path: string[]): (target: Target) => Change[] {
  return (target) => [mcpServers(join(target.directory ?? userHome(target.variables), ...path), target)];
}

const PLANS: Record<Host, (target: Target) => Change[]> = {
  "claude-code": claudeCodeChanges,
  opencode: opencodeChanges,
  codex: codexChanges,
  dsh: dshChanges,
  cursor: serverOnly(".cursor", "mcp.json"),
  gemini: serverOnly(".gemini", "settings.json"),
};

/** What must change for a host's configuration to be as wanted. Nothing, when it already is. */
export function planChanges(target: Target): Change[] {
  return PLANS[target.host](target).filter((change) => change.before !== change.after);
}
