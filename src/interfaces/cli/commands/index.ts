import type { LocalCommand } from "../local-command.ts";
import { completionCommand } from "./completion.ts";
import { exchangeCommands } from "./exchange.ts";
import { hostsCommands } from "./hosts.ts";
import { reviewCommand } from "./library.ts";
import { mcp } from "./mcp.ts";
import { panelCommand } from "./panel.ts";
import { serveCommand } from "./server.ts";
import { syncCommand } from "./sync.ts";

export const LOCAL_COMMANDS: LocalCommand[] = [
  mcp,
  ...hostsCommands,
  serveCommand,
  panelCommand,
  reviewCommand,
  ...exchangeCommands,
  syncCommand,
  completionCommand,
];
