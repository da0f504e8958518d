import { createProviders } from "../providers/index.ts";
import { defineService } from "./context.ts";

export const providersOf = defineService(
  ({ config }) => createProviders(config, config.home),
  (providers) => providers.close(),
);
