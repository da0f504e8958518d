import { type Catalogue, type Language, lookUp } from "./language.ts";

export interface Speaker {
  language: Language;
  catalogue?: Catalogue;
}

/** `speaking.ts` fills this in. Until then all is English, and a client needs nothing of Node's. */
export const scope: { current(): Speaker | undefined } = { current: () => undefined };

/**
 * A sentence for people, in the language of whoever asked: say`Port ${port} is in use.` has the key
 * "Port {} is in use.", and a plain string is its own key. One that the catalogue lacks stays in English.
 */
export function say(sentence: string | readonly string[], ...values: unknown[]): string {
  const parts = typeof sentence === "string" ? [sentence] : sentence;
  const catalogue = scope.current()?.catalogue;
  const translation = lookUp(catalogue, parts.join("{}"));
  if (translation === undefined) return parts.reduce((text, part, at) => `${text}${values[at - 1]}${part}`);
  let next = 0;
  return translation.replace(/\{(\d?)\}/g, (_whole, number) => {
    const at = number ? Number(number) - 1 : next++;
    const value = String(values[at]);
    // A value in quotes is the user's own text. Another may be a fixed word, such as a state.
    return parts[at]!.endsWith('"') ? value : (lookUp(catalogue, `=${value}`) ?? value);
  });
}

/** `plural`, for a value of `say`. */
export function counted(count: number, one: string, many = `${one}s`): string {
  const key = ["", ` ${many}`];
  return lookUp(scope.current()?.catalogue, key.join("{}")) || count !== 1 ? say(key, count) : `1 ${one}`;
}
