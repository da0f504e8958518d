import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { asciiWords } from "../../outside/hosts/files.ts";
import { isHost } from "../../outside/hosts/names.ts";
import type { MessageRecord, SourceRecord } from "../../outside/sources/records.ts";
import { isExcluded, isFolderRule, isPaused } from "../../store/runtime/capture-rules.ts";
import { configStamp, expandPath } from "../../store/settings/home.ts";
import { loadConfig } from "../../store/settings/load.ts";
import type { Config } from "../../store/settings/settings.ts";

/** Work is dropped if a pause fell within it, and a file if it lies in an excluded folder. */
function withAllowedWork(config: Config, message: MessageRecord, directory = ""): MessageRecord {
  const { work, step, time = 0 } = message;
  if (step?.edited) {
    const allowed = isPaused(config, step.since ?? time, time) ? [] : step.edited;
    const edited = allowed.filter((file) => !isExcluded(config, resolve(directory, file)));
    return { ...message, step: { ...step, edited: edited.length > 0 ? edited : undefined } };
  }
  if (!work) return message;
  const starts = config.capture.pauses.map((pause) => Date.parse(pause.split("/")[0]!));
  if (starts.some((start) => start > time && start <= (work.until ?? time))) return { ...message, work: undefined };
  const files = work.files?.filter((file) => !isExcluded(config, resolve(directory, file)));
  return files?.length === work.files?.length ? message : { ...message, work: { ...work, files } };
}

/** For a directory that was guessed from a name without its other characters. Any folder that it could be counts. */
function mayBeExcluded({ capture, environment }: Config, guess: string): boolean {
  const name = `-${asciiWords(guess)}-`;
  return capture.exclude.some((rule) => {
    if (!isFolderRule(rule)) return name.endsWith(`-${asciiWords(rule)}-`);
    const folder = `-${asciiWords(rule.startsWith("~") ? expandPath(rule, environment) : rule)}-`;
    // What lies in a folder with no ASCII in its name cannot be told from what lies beside it, unless the disk says so.
    return name === folder || (name.startsWith(folder) && (asciiWords(basename(rule)) !== "" || !existsSync(guess)));
  });
}

function said(messages: MessageRecord[]): number {
  return messages.filter(({ step }) => !step).length;
}

async function withCurrentRules(config: Config): Promise<Config> {
  if (configStamp(config.home) === config.loaded.stamp) return config;
  const { capture, loaded } = await loadConfig(config.environment, config.loaded.overrides).catch(() => config);
  return { ...config, capture, loaded };
}

/** Holds a host's history to the user's exclusions and pauses, whether it is captured live or backfilled. */
export async function* underCaptureRules(
  records: AsyncIterable<SourceRecord>,
  given: Config,
): AsyncIterable<SourceRecord> {
  let config = given;
  for await (const record of records) {
    // A pause may have begun since this run did.
    if (record.kind === "conversation" || (record.kind === "document" && record.directory))
      config = await withCurrentRules(config);
    if (record.kind === "document" && record.directory) {
      if (isExcluded(config, record.directory)) yield { kind: "skipped", reason: "excluded from capture" };
      else
        yield isPaused(config, record.time ?? 0)
          ? { kind: "skipped", reason: "said while capture was paused" }
          : record;
    } else if (record.kind !== "conversation" || !(record.directory || isHost(record.key?.split(":")[0]))) {
      yield record;
    } else if (
      record.directory &&
      (isExcluded(config, record.directory, record.remote) || (record.span && mayBeExcluded(config, record.directory)))
    ) {
      yield { kind: "skipped", reason: "excluded from capture", count: said(record.messages) };
    } else {
      const { span, ...conversation } = record;
      const messages = (span && isPaused(config, ...span) ? [] : record.messages)
        .filter(({ time }) => time === undefined || !isPaused(config, time))
        .map((message) => withAllowedWork(config, message, record.directory));
      const count = said(record.messages) - said(messages);
      if (count > 0) yield { kind: "skipped", reason: "said while capture was paused", count };
      if (messages.length > 0 || record.undone) yield { ...conversation, messages };
    }
  }
}
