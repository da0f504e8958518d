import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { asHaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { captureHealth } from "../../outside/hosts/capture-state.ts";
import { hostState, type Installation } from "../../outside/hosts/host-state.ts";
import { ADAPTERS, HOSTS, type Host } from "../../outside/hosts/names.ts";
import { launchCommand } from "../../outside/hosts/setup/launch.ts";
import { canCallServer } from "../../outside/hosts/setup/version.ts";
import { isPaused } from "../../store/runtime/capture-rules.ts";
import type { Check } from "../../store/runtime/check.ts";
import type { Config } from "../../store/settings/settings.ts";
import { drain } from "../../workflows/capture/drain.ts";
import { type Connection, connect } from "../client/connect.ts";
import { changesFor, install, SETUP_REVISION } from "./installation.ts";

interface Finding extends Check {
  /** A fix that can lose nothing. */
  mend?(): Promise<unknown>;
}

function failure(name: string, error: unknown): Finding {
  const { message, next } = asHaimaError(error);
  return { name, ok: false, detail: message, fix: next };
}

async function storeFindings({ call }: Pick<Connection, "call">): Promise<Finding[]> {
  try {
    const { checks } = await call("check_store", {});
    const { memories, backlog, problems } = await call("status", {});
    const waiting = Object.entries(backlog).flatMap(([kind, count]) =>
      count > 0 ? `${count} waiting for ${kind}` : [],
    );
    return [
      {
        name: "store",
        ok: true,
        detail: [say`Memories: ${[memories, ...waiting].join(", ")}.`, ...problems].join(" "),
      },
      ...checks.map((check) =>
        check.name === "keyword index" ? { ...check, mend: () => call("reindex", {}) } : check,
      ),
    ];
  } catch (error) {
    return [failure("store", error)];
  }
}

/** Says how a host's hooks reach haima, and whether that still suits the version that is installed. */
async function pathFinding(config: Config, host: Host, recorded: Installation): Promise<Omit<Finding, "name">> {
  const connected = say`Connected as ${recorded.agent}.`;
  const passing = (...sentences: string[]): Omit<Finding, "name"> => ({
    ok: true,
    detail: [connected, ...sentences].join(" "),
  });
  if (ADAPTERS[host].hasPlugin) return passing(say("Its plugin keeps one haima process running."));
  const can = !recorded.directory && (await canCallServer(host, config.environment));
  if (!recorded.callsServer)
    return passing(
      say("Each hook starts a process."),
      ...(can ? [say`This version needs none: run \`haima setup ${host}\`.`] : []),
    );
  if (can !== false) return passing(say("Its hooks call the running MCP server."));
  const detail = say("Its hooks call the MCP server, which the installed version cannot do.");
  return { ok: false, detail, fix: say`Run \`haima setup ${host}\`.` };
}

/** An entry that is missing may have been taken out on purpose, so only files that name the lost path are written. */
async function repair(config: Config, host: Host, installation: Installation, gone: string): Promise<void> {
  const spellings = [JSON.stringify(gone).slice(1, -1), gone.replaceAll("\\", "/"), gone];
  const changes = await changesFor(config, host, installation, "repair");
  const stale = changes.filter(
    ({ before, link }) => before && (link || spellings.some((path) => before.includes(path))),
  );
  await install(config, host, installation, stale);
}

async function configurationFinding(config: Config, host: Host, recorded: Installation): Promise<Finding> {
  const { directory } = recorded;
  const name = directory ? say`${host} configuration in ${directory}` : say`${host} configuration`;
  const gone = recorded.command.find((word) => isAbsolute(word) && !existsSync(word));
  const installation = gone
    ? { ...recorded, command: launchCommand(config.environment, directory !== undefined) }
    : recorded;
  try {
    const changes = await changesFor(config, host, installation);
    if (changes.length === 0) return { name, ...(await pathFinding(config, host, recorded)) };
    const files = changes.map(({ path }) => path).join(" and ");
    const isOlder = (recorded.revision ?? 1) < SETUP_REVISION;
    const again = `haima setup ${host}${directory ? " --scope project" : ""}`;
    return {
      name,
      ok: false,
      detail: gone
        ? say`It starts ${gone}, which is gone.`
        : isOlder
          ? say`An older haima set it up, and today's has more to put in ${files}.`
          : say`haima's entry is missing or changed in ${files}.`,
      fix: say`Run \`${again}\`, with --remove if you meant to disconnect it.`,
      mend: gone && !isOlder ? () => repair(config, host, installation, gone) : undefined,
    };
  } catch (error) {
    return failure(name, error);
  }
}

export async function hostFindings(config: Config): Promise<Finding[]> {
  const configurations = await Promise.all(
    HOSTS.flatMap((host) =>
      (hostState(config.home, host).installations ?? [])
        .filter(({ directory }) => !directory || existsSync(directory))
        .map((installation) => configurationFinding(config, host, installation)),
    ),
  );
  const paused = isPaused(config, Date.now()) ? say(" Capture is paused.") : "";
  const captures = captureHealth(config, Date.now()).map(
    ({ host, last_success, last_error, last_error_time, failing, stale }) => ({
      name: say`${host} capture`,
      ok: !failing && !stale,
      detail: `${stale ? `${say("Its history has grown, but nothing was captured for over a day.")} ` : ""}${say`Last capture: ${last_success ?? "never"}.`}${last_error ? say` Last error, at ${last_error_time}: ${last_error}` : ""}${paused}`,
      fix: failing
        ? say("Mend that cause, then run `haima capture now`.")
        : say`Run \`haima capture now\`, and check that ${host} runs its hooks. ${ADAPTERS[host as Host].note ?? ""}`.trim(),
      mend: () => drain(connect, config),
    }),
  );
  const none = { name: "hosts", ok: true, detail: say("None is connected. `haima setup HOST` connects one.") };
  return configurations.length + captures.length > 0 ? [...configurations, ...captures] : [none];
}

export async function doctor(
  connection: Pick<Connection, "call" | "config">,
  fix: boolean,
): Promise<{ ok: boolean; checks: Check[] }> {
  const examine = async (): Promise<Finding[]> => [
    ...(await storeFindings(connection)),
    ...(await hostFindings(connection.config)),
  ];
  let findings = await examine();
  const mendable = fix ? findings.filter(({ ok, mend }) => !ok && mend) : [];
  // A fix that fails shows as the same finding again.
  for (const { mend } of mendable) await mend?.().catch(() => undefined);
  if (mendable.length > 0) findings = await examine();
  const checks = findings.map(({ name, ok, detail, fix }): Check => {
    const fixed = mendable.some((finding) => finding.name === name);
    return ok ? { name, ok, detail, ...(fixed && { fixed }) } : { name, ok, detail, fix };
  });
  return { ok: checks.every(({ ok }) => ok), checks };
}
