import { onTestFinished } from "vitest";
import { createProviders } from "../../../src/outside/providers/index.ts";
import { Settings } from "../../../src/store/settings/settings.ts";
import { folder } from "../../support/folders.ts";

export function providersWith(settings) {
  const providers = createProviders(Settings.parse(settings), folder());
  onTestFinished(() => providers.close());
  return providers;
}
