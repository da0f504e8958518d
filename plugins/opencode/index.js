import { Conversations, textIn } from "../conversations.js";

/** @typedef {import("../conversations.js").Options} Options */

const SHELL = /^(?:bash|shell)$/;
const IDLE = /^session\.(?:idle|execution\.(?:succeeded|failed|interrupted))$/;

/** @param {Options | undefined} options @param {string} directory @param {(line: string) => unknown} [notify] */
function connect(options, directory, notify) {
  const all = new Conversations("opencode", options, notify);
  const of = (id) => all.get(id, directory);
  const onEvent = (type, data) => {
    const id = data?.sessionID ?? data?.info?.sessionID;
    if (!id) return;
    if (IDLE.test(type)) of(id).idle();
    else if (type === "session.compacted" || type === "session.compaction.ended") of(id).compacted();
    else if (type === "message.updated" || type === "session.step.ended")
      of(id).message(data.info?.id ?? data.assistantMessageID);
  };
  return { of, onEvent, close: () => all.closeAll() };
}

/** OpenCode 1. @param {{ directory: string, client: object }} input @param {Options} [options] */
async function server({ directory, client }, options) {
  const toast = (message) => client.tui.showToast({ body: { message, variant: "info" } });
  const { of, onEvent, close } = connect(options, directory, toast);
  return {
    async "chat.message"({ sessionID }, { message, parts }) {
      of(sessionID).busy();
      const text = await of(sessionID).recall(
        parts.map((part) => (part.synthetic ? "" : (part.text ?? ""))).join("\n"),
      );
      if (text)
        parts.push({
          id: `${parts.at(-1).id}z`,
          sessionID,
          messageID: message.id,
          type: "text",
          text,
          synthetic: true,
        });
    },
    async "tool.execute.after"({ tool, sessionID, args }, result) {
      if (!SHELL.test(tool)) return;
      const text = await of(sessionID).ran({
        command: args?.command,
        output: result?.output,
        exit: result?.metadata?.exit,
      });
      if (text) result.output += `\n\n${text}`;
    },
    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const text = sessionID && (await of(sessionID).wakeUp());
      if (text) system.push(text);
    },
    async "experimental.session.compacting"({ sessionID }, { context }) {
      of(sessionID).capture();
      const text = await of(sessionID).wakeUp();
      if (text) context.push(text);
    },
    event: async ({ event }) => onEvent(event.type, event.properties),
    dispose: async () => close(),
  };
}

/** OpenCode 2. @param {{ options?: Options, location: { directory: string }, session: object, tool: object, event: object }} host */
async function setup(host) {
  const { of, onEvent, close } = connect(host.options, host.location.directory);
  const wakeUp = async ({ sessionID, system }) => {
    const text = await of(sessionID).wakeUp();
    if (text) system.push({ type: "text", text });
  };
  await host.session.hook("context", wakeUp);
  await host.session.hook("prompt", async ({ sessionID, prompt }) => {
    of(sessionID).busy();
    const text = await of(sessionID).recall(prompt.text);
    if (text) prompt.text += `\n\n${text}`;
  });
  await host.tool.hook("execute.after", async (call) => {
    if (!SHELL.test(call.tool) || call.status !== "completed") return;
    const { content = [], metadata } = call.result;
    const text = await of(call.sessionID).ran({
      command: call.input?.command,
      output: textIn(content),
      exit: metadata?.exit,
    });
    const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
    if (text) call.result = { ...call.result, content: [...blocks, { type: "text", text }] };
  });
  await host.session.hook("compaction", async (request) => {
    of(request.sessionID).capture();
    await wakeUp(request);
  });
  const stop = new AbortController();
  const listen = async () => {
    for await (const event of host.event.subscribe({ signal: stop.signal })) onEvent(event.type, event.data);
  };
  listen().catch(() => {});
  return () => {
    stop.abort();
    close();
  };
}

export default { id: "haima", server, setup };
