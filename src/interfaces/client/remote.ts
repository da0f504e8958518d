import { statSync } from "node:fs";
import { HaimaError } from "../../base/errors.ts";
import { derivedId } from "../../base/ids.ts";
import { say, scope } from "../../base/locale/say.ts";
import { lintedSecrets } from "../../base/text/secrets.ts";
import { proxiedFetch } from "../../outside/providers/network.ts";
import { configPath } from "../../store/settings/home.ts";
import { readConfigText } from "../../store/settings/load.ts";
import type { Config } from "../../store/settings/settings.ts";
import type { Transport } from "./connection.ts";
import { post, type Server, sendableToken, serverUrl } from "./post.ts";
import { HEADERS, userHeaders } from "./wire.ts";

export function serverToken({ token: given, home }: Config): string {
  const token = sendableToken(given);
  const path = configPath(home);
  const isOpen = process.platform !== "win32" && (statSync(path, { throwIfNoEntry: false })?.mode ?? 0) & 0o077;
  if (isOpen && readConfigText(home).includes(token))
    throw new HaimaError("INVALID_CONFIG", say`${path} holds the token, and others can read it.`, "Give it mode 600.");
  return token;
}

export function remoteTransport(config: Config): Transport {
  let server: Server | undefined;
  return {
    async send(caller, name, input, options) {
      server ??= {
        root: serverUrl(config.url),
        token: serverToken(config),
        retrySeconds: config.url_retry_seconds,
        finder: lintedSecrets,
        fetch: proxiedFetch(config.proxy),
      };
      const claims = {
        [HEADERS.connection]: derivedId("s", caller.connection),
        [HEADERS.place]: encodeURIComponent(JSON.stringify(caller.place)),
        [HEADERS.access]: caller.access,
        [HEADERS.language]: scope.current()?.language ?? "en",
        ...userHeaders(caller.user, caller.readsCommon),
      };
      return post(server, name, input, claims, options);
    },
    close: async () => undefined,
  };
}
