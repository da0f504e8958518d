import { onTestFinished } from "vitest";
import { createProviders } from "../../src/providers/index.ts";
import { Settings } from "../../src/runtime/settings.ts";
import { folder } from "../support/folders.ts";

export function providersWith(settings) {
  const providers = createProviders(Settings.parse(settings), folder());
  onTestFinished(() => providers.close());
  return providers;
}
