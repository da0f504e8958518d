// The panel bundles this file, so it imports nothing.

export type Language = "en" | "zh-Hant" | "zh-Hans";

/** By key, which is the English with `{}` for each value. A translation places the values by `{}`, or by number as `{2}`. */
export type Catalogue = Record<string, string>;

/** Of a browser's tag or a POSIX locale. */
export function languageOf(tag: string): Language {
  if (!/^zh/i.test(tag)) return "en";
  return /hant|^zh[-_](?:tw|hk|mo)/i.test(tag) ? "zh-Hant" : "zh-Hans";
}

export function lookUp(catalogue: Catalogue | undefined, key: string): string | undefined {
  return catalogue && Object.hasOwn(catalogue, key) ? catalogue[key] : undefined;
}
