import type { Dispatcher } from "undici";
import type { ProviderSettings } from "../../store/settings/sections/providers.ts";

export type Fetch = (url: URL, init: RequestInit) => Promise<Response>;

const OWN_PATIENCE_SECONDS = 300;
export const LOOPBACK = /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|\[::1\]|0\.0\.0\.0)$/;

function withScheme(address: string | undefined): string {
  return !address || address.includes("://") ? (address ?? "") : `http://${address}`;
}

/** `fetch` through the user's proxy, which Node's own ignores, and with more patience than its five minutes. */
export function proxiedFetch(proxy: ProviderSettings["proxy"], patienceSeconds = 0): Fetch {
  const patience = Math.max(OWN_PATIENCE_SECONDS, patienceSeconds) * 1000;
  const limits = { headersTimeout: patience, bodyTimeout: patience };
  const dispatchers: { direct?: Dispatcher; proxied?: Dispatcher } = {};
  return async (url, init) => {
    const way = (proxy.http || proxy.https) && !LOOPBACK.test(url.hostname) ? "proxied" : "direct";
    if (way === "direct" && patienceSeconds <= OWN_PATIENCE_SECONDS) return fetch(url, init);
    const undici = await import("undici");
    const proxies = {
      httpProxy: withScheme(proxy.http),
      httpsProxy: withScheme(proxy.https),
      noProxy: proxy.bypass ?? "",
    };
    dispatchers[way] ??=
      way === "direct" ? new undici.Agent(limits) : new undici.EnvHttpProxyAgent({ ...limits, ...proxies });
    return (undici.fetch as unknown as Fetch)(url, { ...init, dispatcher: dispatchers[way] } as unknown as RequestInit);
  };
}
