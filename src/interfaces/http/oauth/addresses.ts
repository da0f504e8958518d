import type { HonoRequest } from "hono";

/** The server's address as its clients know it. The Host has been checked, and a proxy says whether it spoke HTTPS. */
export function originOf(request: HonoRequest): string {
  const isSecure = /^https\b/i.test(request.header("x-forwarded-proto") ?? "");
  return new URL(`${isSecure ? "https" : "http"}://${request.header("host")}`).origin;
}

/** What a token from OAuth is good for. */
export function resourceOf(request: HonoRequest): string {
  return `${originOf(request)}/mcp`;
}

/** A client names the resource by the address that it was given, which may have a query, or by the bare origin. */
export function isResource(named: string, resource: string): boolean {
  const url = URL.parse(named);
  return url !== null && `${url.origin}/mcp` === resource && /^\/(?:mcp\/?)?$/.test(url.pathname);
}
