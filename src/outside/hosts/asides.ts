/** The speaker of what a sub-agent, a teammate or another session said. */
export const OTHER_AGENT = "agent";

/** What stands between the first `<tag …>` and the last `</tag>`. */
export function insideTag(text: string, tag: string): string | undefined {
  const opening = new RegExp(`<${tag}(?:\\s[^>]{0,2000})?>`).exec(text);
  const end = text.lastIndexOf(`</${tag}>`);
  return opening && end > opening.index ? text.slice(opening.index + opening[0].length, end).trim() : undefined;
}

/** Each question is quoted above its answer, as in a reply by mail, so that it is not taken for the user's words. */
export function answersText(answers: [question: string | undefined, ...words: (string | undefined)[]][]): string {
  return answers
    .filter(([, ...words]) => words.some(Boolean))
    .map(([question, ...words]) => [question?.replace(/^/gm, "> "), ...words].filter(Boolean).join("\n\n"))
    .join("\n\n");
}
