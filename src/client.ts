import { type Haima, haimaOver, type Link, refuseOptions } from "./interfaces/api/haima.ts";
import { post, sendableToken, serverUrl } from "./interfaces/client/post.ts";
import { HEADERS, newNonce, userHeaders } from "./interfaces/client/wire.ts";

export * from "./interfaces/api/exports.ts";

/** Where a server is, and who asks it. */
export interface ClientOptions {
  /** The address of `haima serve`, such as `https://memory.example.com`. */
  url: string;
  /** From `haima token create`. It decides the agent's name, and what it may do. */
  token: string;
  /** The project that calls work in, unless they name one. */
  project?: string;
  /** For how long a call is tried again while the server is away or busy. Default: 10. */
  retrySeconds?: number;
  /** Default: the global `fetch`. */
  fetch?: (url: URL, init: RequestInit) => Promise<Response>;
}

/**
 * A server's memory, over `fetch` alone: in Node.js, a browser or an edge worker. Nothing is sent until the first call.
 *
 * @example
 * const memory = connect({ url: "https://memory.example.com", token });
 */
export function connect(options: ClientOptions): Haima {
  const { url, token, project, retrySeconds = 10, fetch = globalThis.fetch, ...rest } = options;
  refuseOptions(Object.keys(rest));
  const server = { root: serverUrl(url), token: sendableToken(token), retrySeconds, fetch };
  const headers = {
    [HEADERS.connection]: newNonce(),
    [HEADERS.place]: encodeURIComponent(JSON.stringify({ project })),
  };
  const linkWith = (claims: Record<string, string>): Link => ({
    call: (operation, input, callOptions) => post(server, operation, input, claims, callOptions),
    forUser: (user, readsCommon) => linkWith({ ...claims, ...userHeaders(user, readsCommon) }),
    close: async () => undefined,
  });
  return haimaOver(linkWith(headers));
}
