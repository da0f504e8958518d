import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { type Failure, post, useCall } from "../api.ts";
import { t, word } from "../language.ts";
import { Brand, Preferences } from "../parts/preferences.tsx";
import { Problem } from "../parts/states.tsx";
import { useParams } from "../route.ts";
import { signOut } from "../session.ts";

const MOST_PROJECTS = 200;

interface Applicant {
  /** What it calls itself, which nobody has checked. */
  name: string;
  /** Where the answer goes. */
  site: string;
}

function Choices({ name }: Applicant): JSX.Element {
  const projects =
    useCall("browse", { view: "projects", limit: MOST_PROJECTS }).data?.items.flatMap((item) => item.name ?? []) ?? [];
  return (
    <>
      <label class="field">
        {t("The agent's name")}
        <input name="agent" required autocomplete="off" defaultValue={name.toLowerCase().replace(/\s+/g, "-")} />
      </label>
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
      {projects.length > 0 && (
        <fieldset class="stack">
          <legend>{t("Only these projects. With none ticked, it sees them all.")}</legend>
          {projects.map((project) => (
            <label key={project} class="row">
              <input type="checkbox" name="projects" value={project} />
              {project}
            </label>
          ))}
        </fieldset>
      )}
    </>
  );
}

/** Where OAuth sends a person to say what an application may do. */
export function Consent(): JSX.Element {
  const { request = "" } = useParams();
  const [applicant, setApplicant] = useState<Applicant>();
  const [failure, setFailure] = useState<Failure>();
  useLayoutEffect(() => {
    setApplicant(undefined);
    post<Applicant>("oauth/consent", { request }).then(setApplicant, setFailure);
  }, [request]);
  const answer = (choices: object): void => {
    post<{ redirect: string }>("oauth/consent", { request, ...choices }).then(
      ({ redirect }) => location.assign(redirect),
      setFailure,
    );
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    const form = new FormData(event.currentTarget as HTMLFormElement);
    const [projects, tools] = ["projects", "tools"]
      .map((name) => form.getAll(name).filter(Boolean))
      .map((list) => (list.length > 0 ? list : undefined));
    answer({ allow: true, agent: form.get("agent"), access: form.get("access"), projects, tools });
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
              <button type="submit" class="primary">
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
