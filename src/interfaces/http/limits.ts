import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { LRUCache } from "lru-cache";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import type { Runtime } from "../../store/runtime/context.ts";
import type { Env } from "./env.ts";

const MINUTE_MS = 60_000;
const MOST_TOKENS = 10_000;

/** Each token has a minute's allowance, which refills evenly. */
export function limitRate({ config, now }: Runtime): MiddlewareHandler<Env> {
  const buckets = new LRUCache<string, { left: number; at: number }>({ max: MOST_TOKENS });
  return (c, next) => {
    const rate = config.server.requests_per_minute;
    const at = now();
    const earlier = buckets.get(c.var.token.id) ?? { left: rate, at };
    const left = Math.min(rate, earlier.left + (Math.max(0, at - earlier.at) * rate) / MINUTE_MS);
    buckets.set(c.var.token.id, { left: left < 1 ? left : left - 1, at });
    if (left >= 1) return next();
    const seconds = Math.ceil(((1 - left) * 60) / rate);
    c.header("Retry-After", String(seconds));
    throw new HaimaError(
      "RATE_LIMITED",
      say`This token is over its ${rate} requests a minute.`,
      say`Wait ${seconds} s, or raise \`server.requests_per_minute\`.`,
    );
  };
}

export function limitBody({ config }: Runtime): MiddlewareHandler {
  return (c, next) => {
    const { max_body_mb } = config.server;
    const onError = (): never => {
      const advice = say("Send less at a time, or raise `server.max_body_mb`.");
      throw new HaimaError("TOO_LARGE", say`The request is over the server's limit of ${max_body_mb} MB.`, advice);
    };
    return bodyLimit({ maxSize: max_body_mb * 2 ** 20, onError })(c, next);
  };
}
