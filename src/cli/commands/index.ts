import type { LocalCommand } from "../local-command.ts";
import { hostsCommands } from "./hosts.ts";
import { mcp } from "./mcp.ts";
import { meaningCommands } from "./meaning.ts";
import { panelCommands } from "./panel.ts";
import { serverCommands } from "./server.ts";
import { transferCommands } from "./transfer.ts";

export const LOCAL_COMMANDS: LocalCommand[] = [
  mcp,
  ...hostsCommands,
  ...serverCommands,
  ...panelCommands,
  ...transferCommands,
  ...meaningCommands,
];
