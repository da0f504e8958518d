/** Opens each prompt that haima gives to a model's command. If that command is a host, its log is left out. */
export const OWN_PROMPT_MARK = "[haima internal]";

/** Whether a conversation that opens so is haima's own. */
export function isOwnPrompt(text: string): boolean {
  return text.trimStart().startsWith(OWN_PROMPT_MARK);
}
