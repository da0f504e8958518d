import { defineService, outerOf, type Runtime } from "../../store/runtime/context.ts";
import { createProviders, type Providers } from "./index.ts";

const heldBy = defineService(
  (): { settings?: string; providers?: Providers } => ({}),
  ({ providers }) => providers?.close(),
);

/** The models that the settings name now. A server reloads those, and must send nothing to an endpoint that was removed. */
export function providersOf(asker: Runtime): Providers {
  const runtime = outerOf(asker).runtime ?? asker;
  const held = heldBy(runtime);
  const { embeddings, rerank, llm, models, proxy, home } = runtime.config;
  const settings = JSON.stringify([embeddings, rerank, llm, models, proxy]);
  if (held.providers && held.settings === settings) return held.providers;
  held.providers?.close().catch(() => undefined);
  held.providers = createProviders(runtime.config, home);
  held.settings = settings;
  return held.providers;
}
