import type { JSX } from "preact";
import type { Check } from "#server/store/runtime/check";
import type { OutputOf } from "../../api.ts";
import { say, t } from "../../language.ts";
import { Badge, When } from "../../parts/basics.tsx";
import { Empty, withCode } from "../../parts/states.tsx";

type Host = OutputOf<"overview">["hosts"][number];

export interface HostState extends Host {
  state: "disconnected" | "failing" | "stale" | "paused" | "unused" | "ok";
  /** What is wrong, and the next step. */
  advice: string[];
  /** The next steps alone, for one that has stopped capturing. */
  fixes: string[];
}

/** From doctor's own checks of that host, so that the two cannot disagree. */
export function stateOf(given: Host, checks: Check[], isPaused: boolean): HostState {
  const failed = checks.filter(({ name, ok }) => !ok && name.startsWith(`${given.host} `));
  const advice = failed.map(({ detail, fix = "" }) => `${say(detail)} ${say(fix)}`);
  const host = { ...given, advice, fixes: [...new Set(failed.map(({ fix = "" }) => say(fix)))] };
  const { capture } = host;
  if (failed.length > 0)
    return { ...host, state: capture?.failing ? "failing" : capture?.stale ? "stale" : "disconnected" };
  if (capture && isPaused)
    return { ...host, state: "paused", advice: [t("Capture is paused. Run `haima capture resume`.")] };
  if (capture && !capture.last_success) {
    const next = t("Nothing has been captured yet. Start {host}, or restart it, and say something.", {
      host: host.host,
    });
    return { ...host, state: "unused", advice: [next] };
  }
  return { ...host, state: "ok" };
}

export function Hosts({ hosts }: { hosts: HostState[] }): JSX.Element {
  if (hosts.length === 0) {
    return <Empty command="haima setup claude-code">{t("No host is connected on this machine. Connect one:")}</Empty>;
  }
  return (
    <ul class="rows">
      {hosts.map(({ host, agents, capture, state, advice }) => (
        <li key={host}>
          <p class="row spread">
            <strong>{host}</strong>
            <Badge name={state} />
          </p>
          <p class="meta">
            {agents.length > 0 && <span>{t("As {agent}", { agent: agents.join(", ") })}</span>}
            {!capture && <span>{t("Tools only, with no capture")}</span>}
            {capture && (
              <span>
                {t("Last capture")} {capture.last_success ? <When time={capture.last_success} /> : t("never")}
              </span>
            )}
          </p>
          {capture?.last_error && !capture.failing && (
            <p class="muted small">
              {t("Last error")} <When time={capture.last_error_time!} />: {say(capture.last_error)}
            </p>
          )}
          {advice.map((line) => (
            <p key={line} class="banner warn">
              {withCode(line)}
            </p>
          ))}
        </li>
      ))}
    </ul>
  );
}
