import type * as z from "zod";

/** The parts of `Settings`. Building all their schemas is a tenth of a cold start, so each is loaded when it is set. */
export const PARTS: (() => Promise<z.ZodRawShape>)[] = [
  async () => (await import("./general.ts")).generalSettings,
  async () => (await import("./server.ts")).serverSettings,
  async () => (await import("./providers.ts")).providerSettings,
  async () => (await import("./knowledge.ts")).knowledgeSettings,
  async () => (await import("./vault.ts")).vaultSettings,
  async () => (await import("./hosts.ts")).hostSettings,
  async () => (await import("./sleep.ts")).sleepSettings,
];
