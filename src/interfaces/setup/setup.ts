import { asHaimaError, HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import type { ProgressListener } from "../../base/progress.ts";
import { hostState } from "../../outside/hosts/host-state.ts";
import { ADAPTERS, HOSTS, type Host, hostVariables } from "../../outside/hosts/names.ts";
import { historyPaths, installedHosts } from "../../outside/hosts/paths.ts";
import { describeChange } from "../../outside/hosts/setup/change.ts";
import { launchCommand } from "../../outside/hosts/setup/launch.ts";
import { canCallServer } from "../../outside/hosts/setup/version.ts";
import { normaliseName } from "../../store/runtime/caller.ts";
import { findRepository } from "../../store/runtime/place.ts";
import { configPath, userHome } from "../../store/settings/home.ts";
import { loadConfig } from "../../store/settings/load.ts";
import { saveSettings } from "../../store/settings/save.ts";
import type { Config } from "../../store/settings/settings.ts";
import { connect } from "../client/connect.ts";
import { changesFor, install } from "./installation.ts";
import { palaceConnection, unsavedConnection } from "./setup-connection.ts";
import { sleepModelSettings } from "./sleep-model.ts";

export interface SetupRequest {
  host?: Host;
  scope: "user" | "project";
  agent?: string;
  remove?: boolean;
  dry_run?: boolean;
  yes?: boolean;
  backfill?: boolean;
  sleep_model?: boolean;
  palace_env?: boolean;
}

export interface SetupResult {
  host: Host | null;
  changes: { path: string; diff: string }[];
  applied: boolean;
  backfilled: number | null;
  notes: string[];
  /** What the past conversations taught. */
  learnt?: string[];
  /** With no host named: those that were found on this machine. */
  hosts?: Host[];
}

export interface Console {
  directory: string;
  progress: ProgressListener;
  /** Absent when nobody is there to answer. */
  ask?(question: string): Promise<boolean>;
}

export function describeChanges(changes: SetupResult["changes"]): string {
  return changes.map(({ path, diff }) => `${path}\n${diff}`).join("\n\n");
}

async function backfill(
  config: Config,
  source: Host,
  agent: string,
  { directory, progress }: Console,
): Promise<{ added: number; learnt?: string[] }> {
  // Loaded again, since setup may just have named a server.
  const connection = connect({ ...(await loadConfig(config.environment)), agent }, { directory });
  try {
    return await connection.call("ingest", { source }, { onProgress: progress });
  } catch (error) {
    if (asHaimaError(error).code === "NO_MESSAGES") return { added: 0 };
    throw error;
  } finally {
    await connection.close();
  }
}

async function settingsToSave(
  config: Config,
  request: SetupRequest,
  { ask }: Console,
  notes: string[],
): Promise<Record<string, unknown>> {
  if (request.remove) return {};
  const palace = palaceConnection(config);
  if (!palace) return unsavedConnection(config);
  const question = `Use the server named in ${palace.path}? It must be running \`haima serve\`.`;
  // Beside a host's name `--yes` is not enough, since the old daemon may still be what answers there.
  if (request.palace_env || (request.yes ? !request.host : !request.dry_run && (await ask?.(question))))
    return palace.settings;
  notes.push(
    say`${palace.path} names a server. Once that runs \`haima serve\`, take it over with \`haima setup --palace-env\`.`,
  );
  return unsavedConnection(config);
}

/** Nothing is written until every file has been parsed and the change agreed. */
async function setUpOne(config: Config, request: SetupRequest, user: Console): Promise<SetupResult> {
  const { host, remove = false } = request;
  const notes: string[] = [];
  const shown = await sleepModelSettings(config, request, user.ask, notes);
  const settings = { ...(await settingsToSave(config, request, user, notes)), ...shown };
  const names = Object.keys(settings);
  const directory = request.scope === "project" ? (findRepository(user.directory)?.root ?? user.directory) : undefined;
  const earlier = host && hostState(config.home, host).installations?.find((other) => other.directory === directory);
  const installation = {
    agent: normaliseName(request.agent ?? earlier?.agent ?? host ?? ""),
    time: Date.now(),
    directory,
    variables: { HOME: userHome(config.environment), ...hostVariables(config.environment) },
    command: launchCommand(config.environment, directory !== undefined),
    granted: earlier ? earlier.granted : [],
    // A project's files reach other machines and other hosts, where a hook of an unknown type can void them.
    callsServer: Boolean(
      host && !directory && !remove && ((await canCallServer(host, config.environment)) ?? earlier?.callsServer),
    ),
  };
  const edits = host ? await changesFor(config, host, installation, remove ? "remove" : "install") : [];
  const changes = edits.map((change) => ({ path: change.path, diff: describeChange(change) }));
  const diffOf = (name: string): string =>
    settings[name] === undefined ? `-${name}` : `+${name}: ${shown[name] ?? "(hidden)"}`;
  if (names.length > 0) changes.push({ path: configPath(config.home), diff: names.map(diffOf).join("\n") });
  const result: SetupResult = { host: host ?? null, changes, applied: false, backfilled: null, notes };
  if (request.dry_run) return result;

  if (changes.length > 0 && !request.yes) {
    if (!user.ask) {
      const paths = changes.map(({ path }) => path).join(" and ");
      throw new HaimaError(
        "CONFIRMATION_NEEDED",
        say`Setup would change ${paths}.`,
        "Add --dry-run to see how, or --yes to go ahead.",
      );
    }
    if (!(await user.ask(`${describeChanges(changes)}\n\nMake these changes?`))) return result;
  }
  if (names.length > 0) await saveSettings(config.home, settings);
  if (host) await install(config, host, installation, edits, remove);
  result.applied = true;
  if (edits.length > 0) notes.push(say`Restart ${host} for this to take effect.`);
  if (remove || !host) return result;

  const { note } = ADAPTERS[host];
  if (note && edits.length > 0) notes.push(note);
  if (historyPaths(host, installation.variables).length === 0) return result;
  if (request.backfill || (!request.yes && (await user.ask?.(`Also read all of ${host}'s past conversations?`)))) {
    const { added, learnt } = await backfill(config, host, installation.agent, user);
    Object.assign(result, { backfilled: added, learnt });
  } else
    notes.push(
      `To read its past conversations too: haima setup ${host} --backfill${directory ? " --scope project" : ""}`,
    );
  return result;
}

/** Connects a host, or disconnects it. With none named, it offers each that is installed. */
export async function setup(config: Config, request: SetupRequest, user: Console): Promise<SetupResult> {
  if (request.host || request.palace_env) return setUpOne(config, request, user);
  const isConnected = (host: Host): boolean => Boolean(hostState(config.home, host).installations?.length);
  const hosts = request.remove ? HOSTS.filter(isConnected) : installedHosts(config.environment);
  const results = [await setUpOne(config, request, user)];
  if (hosts.length + results[0]!.changes.length + results[0]!.notes.length === 0) {
    throw new HaimaError("INVALID_INPUT", "No host was found on this machine.", say`Name one of ${HOSTS.join(", ")}.`);
  }
  for (const host of hosts) {
    try {
      results.push(await setUpOne(await loadConfig(config.environment), { ...request, host }, user));
    } catch (thrown) {
      // One host's broken file must not keep the others out.
      const { code, message, next } = asHaimaError(thrown);
      if (code === "CONFIRMATION_NEEDED")
        throw new HaimaError(code, say`Setup would change the settings of ${hosts.join(", ")}.`, next);
      results.push({
        host,
        changes: [],
        applied: false,
        backfilled: null,
        notes: [`${host} was left out. ${message} ${next}`],
      });
    }
  }
  const counts = results.flatMap(({ backfilled }) => backfilled ?? []);
  return {
    host: null,
    hosts,
    changes: [...new Map(results.flatMap(({ changes }) => changes).map((change) => [change.path, change])).values()],
    applied: results.some(({ applied, changes }) => applied && changes.length > 0),
    backfilled: counts.length > 0 ? counts.reduce((sum, count) => sum + count) : null,
    learnt: results.findLast(({ learnt }) => learnt)?.learnt,
    notes: [...new Set(results.flatMap(({ notes }) => notes))],
  };
}
