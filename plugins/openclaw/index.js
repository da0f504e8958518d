import { Conversations, textIn } from "../conversations.js";

/** These sessions have other readers than the owner of the memory, or may have been started by them. */
const SHARED = /:(?:group|channel|room|subagent):/;
/** What these runs say is delivered elsewhere, perhaps to a group. */
const SCHEDULED = /^(?:cron|heartbeat)$/;
const OWN_TOOL = /^haima[_-]/;
const REMEMBERED = 10_000;

/** The chat that a turn came from, as `channel:id`. The terminal and OpenClaw's own page are the owner's, and have none. */
function chatOf({ messageProvider, channel = messageProvider, chatId, senderId }) {
  return channel === "webchat" || !(channel || chatId || senderId) ? undefined : `${channel}:${chatId}`;
}

/** OpenClaw does not say who reads a turn: by default every sender's direct messages share the owner's session. */
function isOwners(context, chats) {
  const { sessionKey = "", trigger = "", inputProvenance } = context;
  if (SCHEDULED.test(trigger) || (inputProvenance?.kind ?? "external_user") !== "external_user") return false;
  return chatOf(context) ? chats.includes(chatOf(context)) : !SHARED.test(sessionKey);
}

/** @param {{ pluginConfig?: import("../conversations.js").Options & { chats?: string[] }, on: Function }} api */
function register(api) {
  const all = new Conversations("openclaw", api.pluginConfig);
  const chats = api.pluginConfig?.chats ?? [];
  /** For each session: whether its latest turn came from an unlisted chat, and whether all its turns were the owner's. */
  const sessions = new Map();
  const on = (name, handle) =>
    api.on(name, (event, context) =>
      context?.sessionId ? handle(all.get(context.sessionId, context.workspaceDir), event, context) : undefined,
    );

  on("before_prompt_build", async (conversation, { prompt = "", currentUserMessage = prompt }, context) => {
    conversation.busy();
    const isOwn = isOwners(context, chats);
    const isGuest = !isOwn && Boolean(chatOf(context) || SHARED.test(context.sessionKey ?? ""));
    const hadGuest = isGuest || sessions.get(context.sessionId)?.hadGuest;
    // What is recalled stays in the session's history, where a guest's later turn would find it.
    const recalls = isOwn && !hadGuest;
    sessions.set(context.sessionId, { isGuest, hadGuest, recalls });
    if (sessions.size > REMEMBERED) sessions.delete(sessions.keys().next().value);
    if (!isOwn) return undefined;
    const [wakeUp, recalled] = await Promise.all([
      conversation.wakeUp(),
      recalls && conversation.recall(currentUserMessage),
    ]);
    return { ...(wakeUp && { appendSystemContext: wakeUp }), ...(recalled && { prependContext: recalled }) };
  });

  // OpenClaw offers an agent's tools to everyone who can write to it, some through one tool that calls the others.
  api.on("before_tool_call", ({ toolName, params }, { sessionId, requester } = {}) => {
    const isGuest = sessions.get(sessionId)?.isGuest && requester?.senderIsOwner !== true;
    if (!isGuest || !OWN_TOOL.test(toolName === "tool_call" ? params?.id : toolName)) return undefined;
    return { block: true, blockReason: "This memory is its owner's, and this chat is not listed as theirs." };
  });

  api.registerAgentToolResultMiddleware?.(
    async ({ args, result, isError }, { sessionId }) => {
      if (!sessions.get(sessionId)?.recalls) return undefined;
      const run = { command: args?.command, output: textIn(result?.content), exit: result?.details?.exitCode };
      const text = await all.get(sessionId).ran({ ...run, failed: isError });
      return text ? { result: { ...result, content: [...result.content, { type: "text", text }] } } : undefined;
    },
    { runtimes: ["openclaw", "codex"], matcher: ["exec"] },
  );

  on("agent_end", (conversation) => {
    conversation.busy();
    conversation.idle();
  });
  on("after_compaction", (conversation) => conversation.compacted());
  api.on("session_end", ({ sessionId }) => all.close(sessionId));
}

export default { id: "haima", name: "haima", register };
