import * as z from "zod";
import { tryJson } from "../../../outside/sources/json.ts";

const LOOPBACK = /^(?:localhost|127\.0\.0\.1|\[::1\])$/;
/** The browser would run or show these itself, where an application's own scheme hands the code to that application. */
const BROWSER_SCHEMES = /^(?:javascript|vbscript|data|blob|file|filesystem|about|view-source|ftp|wss?):$/;

function isSafe(redirect: string): boolean {
  const url = URL.parse(redirect);
  if (!url || url.hash || url.username || url.password || BROWSER_SCHEMES.test(url.protocol)) return false;
  return url.protocol !== "http:" || LOOPBACK.test(url.hostname);
}

export const Registration = z.object({
  client_name: z
    .string()
    .transform((name) => name.slice(0, 80))
    .default(""),
  redirect_uris: z
    .array(
      z.string().max(300).refine(isSafe, "must be HTTPS, loopback or an application's own scheme, with no fragment"),
    )
    .min(1)
    .max(8),
});
export type Registration = z.output<typeof Registration>;

/** Anyone may register, so a registration proves nothing. It is carried in the id, and strangers cannot fill the store. */
export function clientIdOf(registration: Registration): string {
  return Buffer.from(JSON.stringify(registration)).toString("base64url");
}

export function registrationOf(clientId: string): Registration | undefined {
  return Registration.safeParse(tryJson(Buffer.from(clientId, "base64url").toString())).data;
}

/** An exact match, but a program on the user's machine listens on whichever port is free. */
export function isRegistered(redirect: string, registered: string[]): boolean {
  const portless = (address: string): string =>
    address.replace(/^(http:\/\/(?:localhost|127\.0\.0\.1|\[::1\])):\d+(?=[/?]|$)/, "$1");
  return registered.map(portless).includes(portless(redirect));
}
