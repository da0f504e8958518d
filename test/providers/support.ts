import { onTestFinished } from "vitest";
import { Settings } from "../../src/model/config.ts";
import { createProviders } from "../../src/providers/index.ts";
import { folder } from "../support/folders.ts";

export function providersWith(settings) {
  const providers = createProviders(Settings.parse(settings), folder());
  onTestFinished(() => providers.close());
  return providers;
}
