import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { type Failure, post, useCall } from "../api.ts";
import { t, word } from "../language.ts";
import { Badge } from "../parts/basics.tsx";
import { Brand, Preferences } from "../parts/preferences.tsx";
import { Problem } from "../parts/states.tsx";
import { useParams } from "../route.ts";
import { signOut } from "../session.ts";

interface Applicant {
  /** Where the answer goes. */
  site: string;
  /** A name for it that no agent has. */
  agent: string;
  projects: { name: string; isolated: boolean }[];
}

/** Nothing is chosen at first, so that nothing is granted by default. */
function Reach({ projects }: Applicant): JSX.Element {
  const [reach, setReach] = useState<"all" | "some">();
  const choice = (value: "all" | "some", label: string): JSX.Element => (
    <label class="choice">
      <input
        type="radio"
        name="reach"
        value={value}
        required
        checked={reach === value}
        onChange={() => setReach(value)}
      />
      {label}
    </label>
  );
  return (
    <fieldset class="stack">
      <legend>{t("What it may read")}</legend>
      {choice("all", t("Global memories, and every project that is not isolated, now or later"))}
      {projects.length > 0 && choice("some", t("Only these projects:"))}
      {projects.map(({ name, isolated }) => (
        <label key={name} class="choice nested">
          <input
            type="checkbox"
            name="projects"
            value={name}
            disabled={reach === "all"}
            onChange={() => setReach("some")}
          />
          {name} {isolated && <Badge name="isolated" />}
        </label>
      ))}
    </fieldset>
  );
}

function Choices(applicant: Applicant): JSX.Element {
  const [agent, setAgent] = useState(applicant.agent);
  const known = useCall("names", agent.trim() ? { of: "agent", text: agent.trim(), limit: 1 } : undefined).data
    ?.names[0];
  return (
    <>
      <label class="field">
        {t("The agent's name")}
        <input
          name="agent"
          required
          autocomplete="off"
          value={agent}
          onInput={(event) => setAgent(event.currentTarget.value)}
        />
      </label>
      {known?.name === agent.trim().toLowerCase() && (
        <p class="banner warn">
          {t("An agent has that name already. The application would read its private memories.")}
        </p>
      )}
      <label class="field">
        {t("Rights")}
        <select name="access">
          <option value="read">{word("read")}</option>
          <option value="write">{word("write")}</option>
        </select>
      </label>
      <label class="field">
        {t("Tools that it is offered")}
        <select name="tools">
          <option value="">{t("The usual tools")}</option>
          <option value="research">{t("Search and fetch, for deep research")}</option>
        </select>
      </label>
      <Reach {...applicant} />
    </>
  );
}

/** Where OAuth sends a person to say what an application may do. */
export function Consent(): JSX.Element {
  const { request = "" } = useParams();
  const [applicant, setApplicant] = useState<Applicant>();
  const [failure, setFailure] = useState<Failure>();
  const [isAnswering, setAnswering] = useState(false);
  useLayoutEffect(() => {
    setApplicant(undefined);
    post<Applicant>("oauth/consent", { request }).then(setApplicant, setFailure);
  }, [request]);
  const answer = (choices: object): void => {
    if (isAnswering) return;
    setAnswering(true);
    post<{ redirect: string }>("oauth/consent", { request, ...choices }).then(
      ({ redirect }) => location.assign(redirect),
      (refusal) => {
        setFailure(refusal);
        setAnswering(false);
      },
    );
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    const form = new FormData(event.currentTarget as HTMLFormElement);
    const reach = form.get("reach") === "all" ? { all: true } : { projects: form.getAll("projects") };
    const tools = form.get("tools") ? [form.get("tools")] : undefined;
    answer({ allow: true, agent: form.get("agent"), access: form.get("access"), tools, ...reach });
  };
  return (
    <main class="sign-in">
      <form class="card stack" onSubmit={submit}>
        <Brand />
        <h1>{t("Connect an application")}</h1>
        {applicant && (
          <>
            <p>
              <strong>{t("{site} asks to use your memory.", { site: applicant.site })}</strong>
            </p>
            <p class="muted">{t("Allow it only if you have just asked to connect it, and you trust that address.")}</p>
            <Choices {...applicant} />
            <p class="row">
              <button type="submit" class="primary" aria-disabled={isAnswering} data-busy={isAnswering}>
                {t("Allow")}
              </button>
              <button type="button" onClick={() => answer({ allow: false })}>
                {t("Refuse")}
              </button>
            </p>
          </>
        )}
        {failure && <Problem failure={failure} />}
        {failure?.code === "FORBIDDEN" && (
          <button type="button" onClick={signOut}>
            {t("Sign out")}
          </button>
        )}
        <Preferences />
      </form>
    </main>
  );
}
