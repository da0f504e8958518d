import { existsSync } from "node:fs";
import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { plural } from "../../base/text/plural.ts";
import { createProviders, DEFAULT_EMBEDDING_MODEL } from "../../outside/providers/index.ts";
import { Label } from "../../store/runtime/fields.ts";
import { defineOperation } from "../../store/runtime/operation.ts";
import { expandPath } from "../../store/settings/home.ts";
import { loadConfig } from "../../store/settings/load.ts";
import { saveSettings } from "../../store/settings/save.ts";
import { countPassages } from "../memories/passages.ts";
import { finishVectors } from "./backlog.ts";
import { countBacklog, downloadProgress, embedNow } from "./embed.ts";

export const enableEmbeddings = defineOperation({
  summary: "Switch on search by meaning: fetch a model, and embed what is stored",
  access: "owner",
  input: z.strictObject({
    model: Label.default(DEFAULT_EMBEDDING_MODEL).describe(
      "A Hugging Face name or a folder; with `url`, the endpoint's model",
    ),
    url: z.url().optional().describe("An OpenAI-compatible endpoint, in place of a local model"),
  }),
  output: z.object({
    model: z.string().describe("Its name"),
    passages: z.int().describe("How many the store has"),
    backlog: z.int().describe("Those that still need a vector"),
  }),
  commands: [{ path: "embeddings enable", args: ["model"] }],
  async run({ model: given, url }, context) {
    const { config, caller, db, progress } = context;
    const { url: former, api_key } = config.embeddings;
    if (url && former && api_key && new URL(url).origin !== new URL(former).origin) {
      const cause = say`embeddings.api_key was set for ${new URL(former).host}, and is not sent to another server.`;
      throw new HaimaError(
        "INVALID_CONFIG",
        cause,
        "Set embeddings.api_key and embeddings.url first, with `haima config`.",
      );
    }
    const { allowedPath } = await import("../../outside/sources/walk.ts");
    const folder = expandPath(given, config.environment, caller.place.directory);
    const model = !url && existsSync(folder) ? allowedPath(folder, caller.roots) : given;
    const providers = createProviders({ ...config, embeddings: { ...config.embeddings, model, url } }, config.home);
    const embedder = providers.embedder!;
    try {
      await embedder.prepare(downloadProgress({ progress }));
      // A model that does not work is never saved, and never costs the store its vectors.
      await embedder.query("test");
      await saveSettings(config.home, { "embeddings.model": model, "embeddings.url": url });
      const { embeddings } = await loadConfig(config.environment);
      if (embeddings.model !== model || embeddings.url !== url) {
        const cause = say("Saved, but a variable such as HAIMA_EMBEDDINGS_MODEL overrides it.");
        throw new HaimaError("INVALID_CONFIG", cause, "Unset it, then run `haima reindex`.");
      }
      await embedNow(context, embedder, { progress, replace: "other" });
      return { model, passages: await countPassages(db), backlog: await countBacklog(context, embedder) };
    } finally {
      await providers.close();
    }
  },
  render: ({ model, passages }) => `Search by meaning is on, with ${model}. Embedded ${plural(passages, "passage")}.`,
});

export const embed = defineOperation({
  summary: "Embed the passages that have no vector yet",
  access: "write",
  input: z.strictObject({ hurried: z.boolean().optional().describe("Only a few, with one short try") }),
  output: z.object({ warnings: z.array(z.string()).describe("What you should know of it") }),
  run: async ({ hurried }, context) => ({ warnings: await finishVectors(context, { hurried }) }),
  render: ({ warnings }) => warnings.join("\n") || "Every passage is embedded.",
});
