import { Conversations, textIn } from "../conversations.js";
import { start } from "../helper.js";

// No default export: with one, DSH's loader ignores `inject`.
export const name = "haima";
export const inject = ["systemPrompt"];

const SHELL = /^(?:bash|pwsh)$/;

/** DSH's server checks neither origin nor identity, so only its own page on this machine may open the panel. */
function isOwnPage({ method, headers }) {
  return (
    method === "POST" &&
    /^(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?$/.test(headers.host) &&
    headers.origin === `http://${headers.host}`
  );
}

/** @param {object} host @param {{ hook?: string[], timeout?: number, panel?: string[], env?: Record<string, string> }} [options] */
export function apply(host, options) {
  const all = new Conversations("dsh", options);
  const of = ({ header }) => (header.origin === "subagent" ? undefined : all.get(header.id, header.cwd));
  const recalled = new WeakMap();

  // Memory goes in as a variable's value, because `{{` in a section's own text would fail the turn.
  host.on("system-prompt/assemble", async (_, { agent }, next) => {
    const assembly = await next();
    const memory = agent && { sections: await of(agent.session)?.wakeUp(), contexts: await recalled.get(agent) };
    for (const [place, text] of Object.entries(memory ?? {})) {
      if (!text) continue;
      assembly.variables[`haima_${place}`] = text;
      assembly[place].push({ name: "haima", text: `{{haima_${place}}}` });
    }
    return assembly;
  });

  host.on("agent/inbox/claimed", ({ agent, message }) => {
    if (message.source?.kind !== "user") return;
    recalled.set(agent, of(agent.session)?.recall(textIn(message.content)));
  });

  host.on("tools/post-execute", async ({ name, arguments: input, agent }, result, next) => {
    const decision = await next();
    if (!SHELL.test(name) || !agent || decision.kind !== "accept" || "value" in decision) return decision;
    const content = decision.content ?? result.content;
    const text = await of(agent.session)?.ran({
      command: input?.command,
      output: textIn(content),
      failed: result.isError,
    });
    return text ? { ...decision, content: [...content, { type: "text", text }] } : decision;
  });

  host.on("session/event", (session, { type, seq }) => {
    if (type === "turn/start") of(session)?.busy();
    else if (type === "turn/end") of(session)?.idle();
    else if (type === "compaction/start") of(session)?.capture();
    else if (type === "compaction/end") of(session)?.compacted();
    else if (type.endsWith("/message")) of(session)?.message(seq);
  });

  host.on("session/disposed", (session) => all.close(session.header.id));

  // The headless profile has no web server.
  host.inject(["webServer"], (web) => {
    // `haima panel` may be the server itself, and then ends with DSH.
    const stop = new AbortController();
    web.effect(() => () => stop.abort());
    const handler = (request, response) => {
      const allowed = isOwnPage(request);
      if (allowed)
        start(options?.panel ?? ["haima", "panel"], {
          stdio: "ignore",
          signal: stop.signal,
          env: { ...process.env, ...options?.env },
        }).unref();
      response.writeHead(allowed ? 204 : 403).end();
    };
    web.effect(() => web.webServer.register({ kind: "prefix", path: "/haima", handler }));
  });
}
