import { type Context, Hono } from "hono";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { followVaults } from "../../knowledge/vault/follow.ts";
import { lastChange } from "../../store/records/log.ts";
import { requireUnchanged } from "../../store/records/seen.ts";
import type { Caller } from "../../store/runtime/caller.ts";
import { createContext, type Runtime } from "../../store/runtime/context.ts";
import { expandPath } from "../../store/settings/home.ts";
import { pulseOf } from "../../workflows/health/overview.ts";
import { hostFindings } from "../setup/doctor.ts";
import type { Dispatcher } from "./dispatcher.ts";
import type { Env } from "./env.ts";
import { requireWholeOwner } from "./panel.ts";
import { isLocal, LINK_LABEL, markLocal, SESSION_LABEL } from "./sign-in.ts";

/** In a request: a place in the change log, then the ids that must be as they were there. In a reply: the place read. */
export const SEEN = "Haima-Seen";

/** What the panel needs beside the operations. It stands before their route, as it adds to some of them. */
export function panelRoutes(runtime: Runtime, dispatcher: Dispatcher): Hono<Env> {
  const { config } = runtime;
  const app = new Hono<Env>();
  const actAs = (c: Context<Env>, change: Partial<Caller>): void => {
    const caller = { ...c.var.session.caller, ...change };
    c.set("session", { config, caller, call: dispatcher.callAs(caller) });
  };

  app.post("/v1/:name", async (c, next) => {
    const given = c.req.header(SEEN);
    if (given === undefined) return next();
    if (!/^\d{1,15}(?: \w{1,100}){0,100}$/.test(given))
      throw new HaimaError(
        "INVALID_INPUT",
        say`${SEEN} is not a number followed by ids.`,
        "Correct the Haima- headers.",
      );
    const [seen, ...ids] = given.split(" ");
    await followVaults(runtime);
    if (ids.length > 0) await requireUnchanged(createContext(runtime, c.var.session.caller, "get"), ids, Number(seen));
    c.header(SEEN, String(await lastChange(runtime.db)));
    actAs(c, { isOnlooker: true });
    return next();
  });

  // The person at this machine may put a vault anywhere in their home, and attach one from any folder.
  app.on("POST", ["/v1/attach_vault", "/v1/config", "/v1/settings_file"], (c, next) => {
    const { session, token } = c.var;
    if (!isLocal(config.home, token.id)) return next();
    const wider = [...session.caller.roots!, expandPath("~", config.environment)];
    actAs(c, { roots: c.req.path.endsWith("attach_vault") ? undefined : wider });
    return next();
  });

  // Their repositories may lie anywhere too.
  app.post("/v1/library_overtaken", (c, next) => {
    if (isLocal(config.home, c.var.token.id)) actAs(c, { roots: undefined });
    return next();
  });

  app.post("/panel/pulse", async (c) => c.json({ version: await pulseOf(runtime) }));

  app.post("/panel/hosts", async (c) => {
    requireWholeOwner(c.var.session.caller);
    return c.json({ checks: await hostFindings(config) });
  });

  app.post("/panel/sign-in", async (c) => {
    const { token: link, session } = c.var;
    if (link.label !== LINK_LABEL)
      throw new HaimaError("FORBIDDEN", "This token is not a link's.", "Run `haima panel`.");
    const { agent, access } = link;
    const made = await session.call("create_token", { agent, access, label: SESSION_LABEL, days: 1 });
    await session.call("revoke_token", { id: link.id });
    if (isLocal(config.home, link.id)) markLocal(config.home, made.id);
    return c.json({ token: made.token });
  });

  // A token that a person pasted is theirs, and stays valid.
  app.post("/panel/sign-out", async (c) => {
    const { token, session } = c.var;
    const revoked = token.label === SESSION_LABEL;
    if (revoked) await session.call("revoke_token", { id: token.id });
    return c.json({ revoked });
  });

  return app;
}
