import { spawn } from "node:child_process";
import * as z from "zod";
import type { HaimaError } from "../../../base/errors.ts";
import type { Config, Environment } from "../../../store/settings/settings.ts";
import type { Connection } from "../../client/connect.ts";
import { serverUrl } from "../../client/post.ts";
import { serverToken } from "../../client/remote.ts";
import { LINK_LABEL, markLocal } from "../../http/sign-in.ts";
import { defineCommand } from "../local-command.ts";

const LINK_DAYS = 10 / (24 * 60);
const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ["open"],
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
};

/** A browser that fails to open is no error, since the address is printed too. */
function openBrowser(url: string, environment: Environment): void {
  const [command, ...args] = environment.BROWSER ? [environment.BROWSER] : (OPENERS[process.platform] ?? ["xdg-open"]);
  spawn(command!, [...args, url], { env: environment, stdio: "ignore", detached: true })
    .on("error", () => undefined)
    .unref();
}

async function findOrStart(config: Config, port: number | undefined): Promise<{ root: string; started: boolean }> {
  if (config.url) return { root: serverUrl(config.url).href, started: false };
  const { findServer } = await import("../../http/announcement.ts");
  const running = await findServer(config.home);
  if (running) return { root: `${running}/`, started: false };
  const { serve } = await import("../../http/serve.ts");
  const start = (on: number | undefined): ReturnType<typeof serve> =>
    serve(config.environment, { port: on, log: "problems" });
  try {
    return { root: `${(await start(port)).url}/`, started: true };
  } catch (error) {
    if ((error as HaimaError).code !== "CONFLICT" || port !== undefined) throw error;
    // The port went to a second `haima panel` just now, or belongs to something else.
    const rival = await findServer(config.home);
    return { root: `${rival ?? (await start(0)).url}/`, started: !rival };
  }
}

/** Addresses linger in histories and process lists, so the panel trades this one's token for another at once. */
async function credential({ call, caller, config }: Connection): Promise<string> {
  const { agent, access } = config.url ? await call("whoami", {}) : caller;
  if (access !== "owner") return `token=${serverToken(config)}`;
  const link = await call("create_token", { agent, access, label: LINK_LABEL, days: LINK_DAYS });
  if (!config.url) markLocal(config.home, link.id);
  return `link=${link.token}`;
}

export const panelCommand = defineCommand({
  summary: "Open the panel in a browser, signed in; it serves until stopped if no server runs",
  input: z.strictObject({
    port: z.int().min(0).max(65_535).optional().describe("For a server that it starts"),
    open: z.boolean().default(true).describe("Open the browser"),
  }),
  commands: [{ path: "panel" }],
  async run({ port, open }, { connection }) {
    const signIn = await credential(connection);
    const { root, started } = await findOrStart(connection.config, port);
    const url = `${root}#/?${signIn}`;
    if (open) openBrowser(url, connection.config.environment);
    return { url, started };
  },
  render: ({ url, started }) => `The panel: ${url}${started ? "\nServing it until you press Ctrl-C." : ""}`,
});
