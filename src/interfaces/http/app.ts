import { type Context, Hono, type MiddlewareHandler } from "hono";
import { cors } from "hono/cors";
import { routePath } from "hono/route";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { asHaimaError, HaimaError } from "../../base/errors.ts";
import { languageOf } from "../../base/locale/language.ts";
import { say } from "../../base/locale/say.ts";
import { speaking } from "../../base/locale/speaking.ts";
import { VERSION } from "../../base/package.ts";
import { lastChange } from "../../store/records/log.ts";
import type { Runtime } from "../../store/runtime/context.ts";
import { followSettings } from "../../store/runtime/follow-settings.ts";
import { refuseEndUser } from "../app/end-users.ts";
import { HEADERS } from "../client/wire.ts";
import { callerOf, tokenOf } from "./callers.ts";
import type { Dispatcher } from "./dispatcher.ts";
import type { Env } from "./env.ts";
import { statusOf } from "./errors.ts";
import { limitBody, limitRate } from "./limits.ts";
import type { Log } from "./log.ts";
import { serveMcp } from "./mcp.ts";
import type { Metrics } from "./metrics.ts";
import { originOf } from "./oauth/addresses.ts";
import { serveConsent } from "./oauth/consent.ts";
import { oauthRoutes } from "./oauth/routes.ts";
import { openApiDocument } from "./openapi.ts";
import { serveOperation } from "./operations.ts";
import { palaceRoutes } from "./palace-routes.ts";
import { serveDoctor, servePanel } from "./panel.ts";
import { panelRoutes, SEEN } from "./panel-routes.ts";
import { allowedOrigins, checkSite } from "./sites.ts";

export interface Parts {
  runtime: Runtime;
  dispatcher: Dispatcher;
  metrics: Metrics;
  log: Log;
  /** Tells this run of the server from any other that may come to hold its port. */
  instance: string;
}

function observe({ runtime, metrics, log }: Parts): MiddlewareHandler<Env> {
  return async (c, next) => {
    const started = performance.now();
    c.header("X-Content-Type-Options", "nosniff");
    c.header("Cache-Control", "no-store");
    await next();
    const { status } = c.res;
    metrics.requests.inc({ route: routePath(c, -1), status });
    if (status < 400 && (runtime.config.server.log !== "requests" || c.req.path === "/panel/pulse")) return;
    log(status >= 500 ? "error" : status >= 400 ? "warn" : "info", "request", {
      method: c.req.method,
      path: c.req.path.slice(0, 200),
      status,
      code: c.var.failure?.code,
      agent: c.var.token?.agent,
      token: c.var.token?.id,
      ms: Math.round(performance.now() - started),
    });
  };
}

function fail(thrown: unknown, c: Context<Env>): Response {
  const error = asHaimaError(thrown);
  const status = statusOf(error.code) as ContentfulStatusCode;
  c.set("failure", error);
  if (status === 401) {
    const metadata = `, resource_metadata="${originOf(c.req)}/.well-known/oauth-protected-resource/mcp"`;
    c.header("WWW-Authenticate", `Bearer realm="haima"${c.req.path === "/mcp" ? metadata : ""}`);
  }
  // palace-daemon's clients read `detail`.
  const detail = c.req.path.startsWith("/v1/") ? undefined : status === 401 ? "Invalid API key" : error.message;
  return c.json({ error: error.toJSON(), detail }, status);
}

/** Order matters: what stands above the token check is open to anyone who can reach the port. */
export function createApp(parts: Parts): Hono<Env> {
  const { runtime, dispatcher, metrics } = parts;
  const { config } = runtime;
  const app = new Hono<Env>({ strict: false });
  app.onError(fail);
  app.use((c, next) => speaking(languageOf(c.req.header(HEADERS.language) ?? "en"), next));
  app.use(observe(parts), (_c, next) => followSettings(runtime).then(next), checkSite(config));
  const crossSite = cors({ origin: (origin) => origin, exposeHeaders: ["Mcp-Session-Id"] });
  app.use((c, next) => (allowedOrigins(config).includes(c.req.header("origin") ?? "") ? crossSite(c, next) : next()));

  app.on("GET", ["/health", "/health/ready"], async (c) => {
    const isUp = await lastChange(runtime.db).then(
      () => true,
      () => false,
    );
    return c.json(
      { status: isUp ? "ok" : "degraded", daemon: "haima", version: VERSION, instance: parts.instance },
      isUp ? 200 : 503,
    );
  });

  app.on("GET", ["/", "/assets/:file"], (c) => servePanel(c, config));
  app.route("/", oauthRoutes(runtime));

  app.use(async (c, next) => {
    c.set("token", await tokenOf(runtime, c.req));
    const caller = callerOf(runtime, c.var.token, c.req);
    // The other routes, and what the panel adds to a call, read the outer store.
    const isOperation = /^\/(?:v1\/[\w.]+|mcp)\/?$/.test(c.req.path) && c.req.header(SEEN) === undefined;
    if (caller.user !== undefined && !isOperation) refuseEndUser(c.req.path.slice(0, 200));
    c.set("session", { config, caller, call: dispatcher.callAs(caller) });
    await next();
  });
  app.use(limitRate(runtime), limitBody(runtime));

  let openApi: object | undefined;
  app.on("GET", ["/openapi.json", "/v1/openapi.json"], (c) => {
    openApi ??= openApiDocument();
    return c.json(openApi);
  });
  app.get("/metrics", async (c) => {
    const text = await metrics.render(runtime);
    return c.body(text, 200, { "Content-Type": "text/plain; version=0.0.4; charset=utf-8" });
  });
  app.route("/", panelRoutes(runtime, dispatcher));
  app.post("/v1/:name", serveOperation);
  app.post("/doctor", serveDoctor);
  app.post("/oauth/consent", (c) => serveConsent(runtime, c));
  app.all("/mcp", serveMcp);
  app.route("/", palaceRoutes);
  app.notFound((c) => {
    const next = say("Operations are at POST /v1/<operation>, and /openapi.json lists them.");
    return fail(
      new HaimaError("NOT_FOUND", say`There is no route ${c.req.method} ${c.req.path.slice(0, 200)}.`, next),
      c,
    );
  });
  return app;
}
