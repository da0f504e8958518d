import { setMaxListeners } from "node:events";
import { join } from "node:path";
import type { ProviderSettings } from "../../store/settings/sections/providers.ts";
import { bearer, type Endpoint, routeOf } from "./endpoint.ts";
import { anthropicLlm, commandLlm, openAiLlm, redacting } from "./llm.ts";
import { LocalModel, localEmbedder, localReranker } from "./local/model.ts";
import { SharedEmbedder } from "./local/shared.ts";
import { proxiedFetch } from "./network.ts";
import { remoteEmbedder } from "./remote-embedder.ts";
import { llmReranker, remoteReranker } from "./rerankers.ts";
import type { Embedder, Llm, Reranker } from "./types.ts";

export { jsonIn } from "./reply.ts";
export * from "./types.ts";

export const DEFAULT_EMBEDDING_MODEL = "ibm-granite/granite-embedding-107m-multilingual";

/** The models that the user configured. Nothing is loaded or contacted before its first use. */
export interface Providers {
  readonly embedder: Embedder | undefined;
  readonly reranker: Reranker | undefined;
  readonly llm: Llm | undefined;
  /** The local models that are in memory now. */
  loaded(): string[];
  /** Lets the other processes on this data folder use this one's local embedding model, if there is one. */
  lend(): Promise<void>;
  /** Cancels calls under way and unloads local models. */
  close(): Promise<void>;
}

const ANTHROPIC_URL = "https://api.anthropic.com";

export function createProviders(settings: ProviderSettings, home: string): Providers {
  const { embeddings, rerank, llm: chat, models } = settings;
  const closing = new AbortController();
  const closed = closing.signal;
  setMaxListeners(0, closed);
  const timeouts = [embeddings.query_timeout_seconds, ...[embeddings, rerank, chat].map((one) => one.timeout_seconds)];
  const fetch = proxiedFetch(settings.proxy, Math.max(...timeouts));
  const locals: LocalModel[] = [];

  function local(name: string, patienceSeconds: number): LocalModel {
    const hub = { directory: models.directory ?? join(home, "models"), url: models.hub_url, fetch, signal: closed };
    locals.push(new LocalModel(name, hub, models, patienceSeconds));
    return locals.at(-1)!;
  }

  function endpoint(section: "embeddings" | "rerank" | "llm", address: string, route: string): Endpoint {
    const url = routeOf(address, route);
    // One provider's key is never sent to another.
    const sharesKey = embeddings.url !== undefined && new URL(embeddings.url).origin === url.origin;
    const key = settings[section].api_key ?? (sharesKey ? embeddings.api_key : undefined);
    const headers = route === "messages" ? { "x-api-key": key ?? "", "anthropic-version": "2023-06-01" } : bearer(key);
    return { section, url, key, headers, timeoutSeconds: settings[section].timeout_seconds, fetch, closed };
  }

  function chooseEmbedder({ model, url }: typeof embeddings): Embedder | undefined {
    if (!model) return undefined;
    if (url) return remoteEmbedder(model, endpoint("embeddings", url, "embeddings"), embeddings);
    const own = local(model === "default" ? DEFAULT_EMBEDDING_MODEL : model, embeddings.query_timeout_seconds);
    return new SharedEmbedder(localEmbedder(own, embeddings), home);
  }

  function chooseLlm({ command, provider, model, url, timeout_seconds }: typeof chat): Llm | undefined {
    if (command) return commandLlm(command, timeout_seconds, closed);
    if (!model) return undefined;
    if (provider === "anthropic") return anthropicLlm(model, endpoint("llm", url ?? ANTHROPIC_URL, "messages"));
    return url ? openAiLlm(model, endpoint("llm", url, "chat/completions")) : undefined;
  }

  function chooseReranker({ model, url }: typeof rerank, llm: Llm | undefined): Reranker | undefined {
    if (model === "llm") return llm && llmReranker(llm);
    if (!model) return undefined;
    return url
      ? remoteReranker(model, endpoint("rerank", url, "rerank"))
      : localReranker(local(model, rerank.timeout_seconds));
  }

  const chosen = chooseLlm(chat);
  const llm = chosen && redacting(chosen);
  const embedder = chooseEmbedder(embeddings);
  const shared = embedder instanceof SharedEmbedder ? embedder : undefined;
  return {
    embedder,
    reranker: chooseReranker(rerank, llm),
    llm,
    loaded: () => locals.filter((model) => model.loaded).map((model) => model.name),
    lend: async () => shared?.lend(),
    async close() {
      shared?.close();
      closing.abort();
      await Promise.all(locals.map((model) => model.unload()));
    },
  };
}
