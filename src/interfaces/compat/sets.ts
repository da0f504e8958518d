import type { Tool } from "../client/tool.ts";

/** The tools of the systems that haima replaces or serves, by the name that `--tools` takes. */
export const COMPATIBLE_SETS: Record<string, () => Promise<Tool[]>> = {
  memocean: async () => (await import("./memocean/index.ts")).tools,
  mem: async () => (await import("./mem.ts")).tools,
  memorymcp: async () => (await import("./memorymcp/index.ts")).tools,
  research: async () => (await import("./research.ts")).tools,
  mempalace: async () => (await import("./mempalace/index.ts")).tools,
};
