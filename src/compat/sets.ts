import type { Tool } from "../mcp/tool.ts";

export const COMPATIBLE_SETS: Record<string, () => Promise<Tool[]>> = {};
