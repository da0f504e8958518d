import { statSync } from "node:fs";
import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { configPath } from "../../store/settings/home.ts";
import { readConfigText } from "../../store/settings/load.ts";
import type { Config } from "../../store/settings/settings.ts";

/** The server's root, with a final slash. People paste its MCP address, or leave out the scheme. */
export function serverUrl(given: string): URL {
  const text = given.trim().replace(/\/*(?:\/mcp\/*)?$/, "/");
  const url = URL.parse(text.includes("://") ? text : `http://${text}`);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new HaimaError(
    "INVALID_CONFIG",
    "url: not a plain http or https address.",
    "Write it as http://127.0.0.1:8085, and give the token as HAIMA_TOKEN.",
  );
}

export function serverToken({ token: given, home }: Config): string {
  const token = given?.trim();
  if (!token || /[^!-~]/.test(token)) {
    throw new HaimaError(
      "UNAUTHENTICATED",
      token ? "The token holds characters that no token has." : "A server is configured, but no token.",
      "Run `haima token create AGENT` on the server's machine, and set HAIMA_TOKEN here.",
    );
  }
  const path = configPath(home);
  const isOpen = process.platform !== "win32" && (statSync(path, { throwIfNoEntry: false })?.mode ?? 0) & 0o077;
  if (isOpen && readConfigText(home).includes(token)) {
    throw new HaimaError("INVALID_CONFIG", say`${path} holds the token, and others can read it.`, "Give it mode 600.");
  }
  return token;
}
