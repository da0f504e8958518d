import { AsyncLocalStorage } from "node:async_hooks";
import type { Language } from "./language.ts";
import { type Speaker, scope } from "./say.ts";

const speakers = new AsyncLocalStorage<Speaker>();
scope.current = () => speakers.getStore();

/** Runs work in which `say` speaks this language. English loads nothing, and leaves promises untracked. */
export async function speaking<Result>(language: Language, work: () => Result | Promise<Result>): Promise<Result> {
  if (language === "en") return speakers.getStore() ? speakers.run({ language }, work) : work();
  const { CATALOGUES } = await import("./tables/catalogues.ts");
  return speakers.run({ language, catalogue: CATALOGUES[language] }, work);
}
