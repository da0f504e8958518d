/** Stored text, unable to move a terminal's cursor, reorder its lines or close the `<haima>` frame in a prompt. */
export function inert(text: string): string {
  return text
    .replace(/\r\n/g, "\n")
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, (char) => `\\u{${char.charCodeAt(0).toString(16)}}`)
    .replace(/<(?=\s{0,20}\/?\s{0,20}haima)/gi, "&lt;");
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** Every line behind `> `, so that no line of stored text can pass for one of ours. */
export function quote(text: string): string {
  return `> ${text.replace(/\r\n|[\n\u2028\u2029]/g, "\n> ")}`;
}
