import type { JSX } from "preact";
import { type OutputOf, useCall } from "../../api.ts";
import { day, moment, t, word } from "../../language.ts";
import { Action } from "../../parts/action.tsx";
import { Badge, Card } from "../../parts/basics.tsx";
import { act } from "../../parts/notice.tsx";
import { Empty, Loaded } from "../../parts/states.tsx";

type Token = OutputOf<"tokens">["tokens"][number];

function Row({ token }: { token: Token }): JSX.Element {
  const { id, agent, access, projects, label, application, renewed, created, expires, state } = token;
  const name = [agent, application ?? label].filter(Boolean).join(" · ");
  return (
    <li class="row spread">
      <div class="grow">
        <strong>{name}</strong>
        <p class="meta">
          {state !== "active" && <Badge name={state} />}
          <span>{word(access)}</span>
          <span>{projects?.join(", ") ?? t("Every project")}</span>
          <span>{t("Made {day}", { day: day(created) })}</span>
          {renewed && <span>{t("Last signed in {time}", { time: moment(renewed) })}</span>}
          {expires && <span>{t("Until {time}", { time: moment(expires) })}</span>}
        </p>
      </div>
      {state === "active" && (
        <Action
          kind="danger"
          on={[id]}
          question={t("End the access of {name} at once? This cannot be undone.", { name })}
          run={(call) => act(call("revoke_token", { id }), t("Revoked the access of {name}.", { name }))}
        >
          {t("Revoke")}
        </Action>
      )}
    </li>
  );
}

function Rows({ tokens }: { tokens: Token[] }): JSX.Element {
  return (
    <ul class="rows">
      {tokens.map((token) => (
        <Row key={token.id} token={token} />
      ))}
    </ul>
  );
}

/** Those that have ended are folded away. */
function List({ tokens, empty }: { tokens: Token[]; empty: JSX.Element }): JSX.Element {
  const { active = [], ended = [] } = Object.groupBy(tokens, ({ state }) => (state === "active" ? state : "ended"));
  return (
    <>
      {active.length > 0 ? <Rows tokens={active} /> : empty}
      {ended.length > 0 && (
        <details>
          <summary class="small">{t("Revoked or expired: {n}", { n: ended.length })}</summary>
          <Rows tokens={ended} />
        </details>
      )}
    </>
  );
}

export function Access(): JSX.Element {
  return (
    <Loaded reading={useCall("tokens", {})}>
      {({ tokens }) => {
        const { applications = [], others = [] } = Object.groupBy(tokens, ({ application }) =>
          application === undefined ? "others" : "applications",
        );
        return (
          <div class="pair">
            <Card title={t("Connected applications")}>
              <List
                tokens={applications}
                empty={<Empty>{t("None. One that you allow to connect is listed here.")}</Empty>}
              />
            </Card>
            <Card title={t("Tokens")}>
              <List tokens={others} empty={<Empty command="haima token create AGENT">{t("None yet.")}</Empty>} />
            </Card>
          </div>
        );
      }}
    </Loaded>
  );
}
