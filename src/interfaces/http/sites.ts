import { isIP } from "node:net";
import type { MiddlewareHandler } from "hono";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import type { Config } from "../../store/settings/settings.ts";

/** An address is always let in: rebinding a page's DNS onto this server takes a name. */
function isOurName(hostname: string, { server }: Config): boolean {
  if (hostname === "localhost" || isIP(hostname.replace(/^\[|\]$/g, ""))) return true;
  const names = [server.host, ...server.names].flatMap((name) => name.split(","));
  return names.some((name) => URL.parse(`http://${name.trim()}`)?.hostname === hostname);
}

export function allowedOrigins({ server }: Config): string[] {
  return server.origins.map((origin) => new URL(origin).origin);
}

/** Keeps the pages of other sites away from the server, whatever token they hold. */
export function checkSite(config: Config): MiddlewareHandler {
  return (c, next) => {
    const host = URL.parse(`http://${c.req.header("host") ?? ""}`);
    if (!host || !isOurName(host.hostname, config)) {
      const next = say("If that is this server's name, add it to `server.names` in its settings.");
      throw new HaimaError("FORBIDDEN", say`This server does not answer to the Host "${host?.hostname ?? ""}".`, next);
    }
    const origin = c.req.header("origin");
    if (origin !== undefined && URL.parse(origin)?.host !== host.host && !allowedOrigins(config).includes(origin)) {
      const next = say("If that site is yours, add it to `server.origins` in the server's settings.");
      throw new HaimaError(
        "FORBIDDEN",
        say`Pages from the Origin "${origin.slice(0, 200)}" may not call this server.`,
        next,
      );
    }
    return next();
  };
}
