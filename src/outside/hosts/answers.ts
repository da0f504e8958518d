/** Each question is quoted above its answer, as in a reply by mail, so that it is not taken for the user's words. */
export function answersText(answers: [question: string | undefined, ...words: (string | undefined)[]][]): string {
  return answers
    .filter(([, ...words]) => words.some(Boolean))
    .map(([question, ...words]) => [question?.replace(/^/gm, "> "), ...words].filter(Boolean).join("\n\n"))
    .join("\n\n");
}
