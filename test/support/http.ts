import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { invoke } from "../../src/interfaces/app/invoke.ts";
import { startServer } from "../../src/interfaces/http/server.ts";
import { loadConfig } from "../../src/store/settings/load.ts";
import { freshEnvironment, open } from "./store.ts";

/** A server in this process on an empty store. It runs no jobs, and may read the temporary folder. */
export async function startTestServer({ now, ...settings } = {}, environment = freshEnvironment()) {
  const logged = [];
  const overrides = { time_zone: "UTC", roots: [tmpdir()], ...settings, server: { port: 0, ...settings.server } };
  const server = await startServer({
    config: await loadConfig(environment, overrides),
    log: (level, event, fields) => logged.push({ level, event, ...fields }),
    jobs: [],
    now,
  });
  onTestFinished(() => server.close());
  const owner = { agent: "user", access: "owner", connection: "test", place: {} };
  const token = async (agent, options = {}) =>
    (await invoke(server.runtime, owner, "create_token", { agent, ...options })).token;
  const clientEnvironment = (secret) => ({
    ...environment,
    HAIMA_HOME: join(environment.HOME, ".haima-client"),
    HAIMA_URL: server.url,
    HAIMA_TOKEN: secret,
  });
  return { ...server, home: environment.HAIMA_HOME, environment, logged, token, clientEnvironment };
}

/** `home` is the server's; `environment` suits a client process, which is the agent `user`. */
const httpLeg = {
  name: "HTTP",
  async create(shared = {}) {
    const server = await startTestServer(shared);
    const asOwner = async (agent) => server.clientEnvironment(await server.token(agent, { access: "owner" }));
    const environment = await asOwner("user");
    return {
      environment,
      home: server.home,
      server,
      async open(options = {}) {
        const settings = { ...shared, ...options };
        return open(settings.agent ? await asOwner(settings.agent) : environment, settings);
      },
    };
  },
};

export const httpLegs = [httpLeg];
