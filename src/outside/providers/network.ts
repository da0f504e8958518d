import type { Dispatcher } from "undici";
import type { ProviderSettings } from "../../store/settings/sections/providers.ts";

export type Fetch = (url: URL, init: RequestInit) => Promise<Response>;

const LOOPBACK = /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|\[::1\]|0\.0\.0\.0)$/;

function withScheme(address: string | undefined): string {
  return !address || address.includes("://") ? (address ?? "") : `http://${address}`;
}

/** `fetch` through the user's proxy, which Node's own ignores. */
export function proxiedFetch(proxy: ProviderSettings["proxy"]): Fetch {
  let dispatcher: Dispatcher | undefined;
  return async (url, init) => {
    if (!(proxy.http || proxy.https) || LOOPBACK.test(url.hostname)) return fetch(url, init);
    const undici = await import("undici");
    dispatcher ??= new undici.EnvHttpProxyAgent({
      httpProxy: withScheme(proxy.http),
      httpsProxy: withScheme(proxy.https),
      noProxy: proxy.bypass ?? "",
    });
    return (undici.fetch as unknown as Fetch)(url, { ...init, dispatcher } as unknown as RequestInit);
  };
}

/** `fetch` says only "fetch failed" and keeps the reason in its cause. */
export function reasonOf(error: unknown): string {
  const { name, message, cause } = error as Error & { cause?: { code?: string; message?: string } };
  return name === "TimeoutError" ? "no reply in time" : cause?.message || cause?.code || message;
}
