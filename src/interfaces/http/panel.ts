import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Context } from "hono";
import { getMimeType } from "hono/utils/mime";
import { HaimaError } from "../../base/errors.ts";
import { packagePath } from "../../base/package.ts";
import type { Caller } from "../../store/runtime/caller.ts";
import type { Config } from "../../store/settings/settings.ts";
import { doctor } from "../setup/doctor.ts";
import type { Env } from "./env.ts";
import { allowedOrigins } from "./sites.ts";

const FOLDER = packagePath("dist", "panel");

function policy(config: Config): string {
  return [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    ["frame-ancestors 'self'", ...allowedOrigins(config)].join(" "),
  ].join("; ");
}

/** The built page and its assets. They hold no data, and so need no token. */
export async function servePanel(c: Context, config: Config): Promise<Response> {
  const asset = c.req.param("file");
  const name = asset === undefined ? "index.html" : `assets/${asset}`;
  const missing = (): never => {
    throw new HaimaError("NOT_FOUND", "The panel has no such file.", "Reload it; in a checkout, run `npm run build`.");
  };
  const language = /^(zh-Han[st])\.json$/.exec(asset ?? "")?.[1] as "zh-Hans" | "zh-Hant" | undefined;
  if (language) return c.json((await import("../../base/locale/tables/catalogues.ts")).CATALOGUES[language]);
  if (asset !== undefined && !/^\w[\w.-]*$/.test(asset)) missing();
  return c.body(await readFile(join(FOLDER, name), "utf8").catch(missing), 200, {
    "Content-Type": getMimeType(name) ?? "text/plain",
    "Content-Security-Policy": policy(config),
    "Referrer-Policy": "no-referrer",
    "Cache-Control": asset ? "max-age=31536000, immutable" : "no-store",
  });
}

export function requireWholeOwner({ access, projects }: Caller): void {
  if (access !== "owner" || projects)
    throw new HaimaError("FORBIDDEN", "The server's doctor needs owner access.", "Use an owner's token.");
}

/** `haima doctor` as it would answer on the server's machine. It is no operation, since it reads that machine's hosts. */
export async function serveDoctor(c: Context<Env>): Promise<Response> {
  requireWholeOwner(c.var.session.caller);
  return c.json(await doctor(c.var.session, false));
}
