import { existsSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";
import { fold } from "../../base/text/fold.ts";
import { expandPath } from "../settings/home.ts";
import type { Config } from "../settings/settings.ts";
import { findRepository, placeOf, repositoryAround } from "./place.ts";

export function isPaused({ capture }: Config, time: number, until = time): boolean {
  return capture.pauses.some((pause) => {
    const [from = "", to] = pause.split("/");
    return until >= Date.parse(from) && (!to || time < Date.parse(to));
  });
}

/** Letter case is ignored everywhere: excluding a little too much is the safer mistake. */
function comparable(path: string): string {
  return `${fold(existsSync(path) ? realpathSync.native(path) : path)
    .replaceAll("\\", "/")
    .replace(/\/+$/, "")}/`;
}

export function isFolderRule(rule: string): boolean {
  return /^(?:[~/\\]|[a-z]:)/i.test(rule);
}

/** A folder rule covers all beneath it and a repository's worktrees. Any other names a project, in full or by its end. */
export function isExcluded(config: Config, directory: string, remote?: string): boolean {
  const { capture, environment } = config;
  if (capture.exclude.length === 0) return false;
  const { project = directory } = placeOf(directory, config, remote);
  const places = [directory, project, repositoryAround(directory, config)?.mainRoot ?? directory].map(comparable);
  return capture.exclude.some((rule) => {
    if (!isFolderRule(rule)) return places.some((place) => `/${place}`.endsWith(`/${fold(rule)}/`));
    const folder = rule.startsWith("~") ? expandPath(rule, environment) : rule;
    if (places.some((place) => place.startsWith(comparable(folder)))) return true;
    // Of a worktree that is gone, only the remote may be known. Hosts name such a folder after its repository's.
    const clones = remote && !existsSync(directory) ? [folder, join(folder, basename(directory))] : [];
    return clones.some((clone) => existsSync(clone) && findRepository(clone)?.project === project);
  });
}
