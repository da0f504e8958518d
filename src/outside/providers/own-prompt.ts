/** Opens each prompt that haima gives to a model's command. If that command is a host, its log is left out. */
export const OWN_PROMPT_MARK = "[haima internal]";

/** Whether a conversation that opens so is haima's own. Logs still hold probes that release 0.1.0 sent with no mark. */
export function isOwnPrompt(text: string): boolean {
  return text.trimStart().startsWith(OWN_PROMPT_MARK) || text.trim() === "Reply with: ok";
}
