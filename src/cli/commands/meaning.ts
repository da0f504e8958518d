import type { LocalCommand } from "../local-command.ts";

export const meaningCommands: LocalCommand[] = [];
