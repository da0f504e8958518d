import { Conversations } from "../conversations.js";

/** A group or a channel has other readers than the owner of the memory. */
const SHARED = /:(?:group|channel):/;

/** @param {{ pluginConfig?: { hook?: string[] }, on(name: string, handler: Function): void }} api */
function register(api) {
  const all = new Conversations(api.pluginConfig?.hook ?? ["haima", "hook", "--host", "openclaw"]);
  const on = (name, handle) =>
    api.on(name, (event, context) =>
      context?.sessionId ? handle(all.get(context.sessionId, context.workspaceDir), event, context) : undefined,
    );
  on("before_prompt_build", async (conversation, { prompt = "" }, { sessionKey = "" }) => {
    conversation.busy();
    if (SHARED.test(sessionKey)) return undefined;
    const [wakeUp, recalled] = await Promise.all([conversation.wakeUp(), conversation.recall(prompt)]);
    return { ...(wakeUp && { appendSystemContext: wakeUp }), ...(recalled && { prependContext: recalled }) };
  });
  on("agent_end", (conversation) => {
    conversation.busy();
    conversation.idle();
  });
  on("after_compaction", (conversation) => conversation.compacted());
  api.on("session_end", ({ sessionId }) => all.close(sessionId));
}

export default { id: "haima", name: "haima", register };
