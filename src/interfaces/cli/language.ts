import { languageOf, translate } from "../../base/locale/translate.ts";
import type { Environment, Settings } from "../../store/settings/settings.ts";

export type Say = (text: string) => string;

/** The commands whose text is haima's own findings. Any other's is stored text, or is read by programs. */
const FINDINGS = /^(?:doctor|status|init|sleep|capture|replicas)$/;
/** Doctor's verdict, then the check's name; or a refusal at the gate, then its source. */
const LABELLED = /^((?:ok|FAIL|fixed) +)(.+?)(: )(.*)$|^()(refused, [^[>]+?)((?: [[>].*)?)()$/s;

/** By the setting, else by the locale as POSIX ranks its variables. English loads nothing. */
export async function speaker(environment: Environment, setting: Settings["language"] = "auto"): Promise<Say> {
  const { HAIMA_LANGUAGE, LC_ALL, LC_MESSAGES, LANG } = environment;
  const chosen = [setting, HAIMA_LANGUAGE, LC_ALL, LC_MESSAGES, LANG].find((tag) => tag && tag !== "auto");
  const language = languageOf(chosen ?? "en");
  if (language === "en") return (text) => text;
  const catalogue = await (await import("../../base/locale/catalogue.ts")).catalogueIn(language);
  return (text) => translate(catalogue, text);
}

function sayLine(say: Say, line: string): string {
  const [verdict, name, kept, rest] =
    LABELLED.exec(line)
      ?.slice(1)
      .filter((part) => part !== undefined) ?? [];
  if (name) return verdict + say(name) + kept + say(rest!);
  // What follows this mark is stored text.
  return /(?:^| )> /.test(line) ? line : line.replace(/\S.*/, say);
}

export function reportsFindings(command: string | undefined): boolean {
  return FINDINGS.test(command ?? "");
}

export function sayLines(say: Say, text: string): string {
  return text
    .split("\n")
    .map((line) => sayLine(say, line))
    .join("\n");
}
