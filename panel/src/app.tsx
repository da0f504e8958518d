import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { token, useCall } from "./api.ts";
import { useCell } from "./cell.ts";
import { claimDrafts } from "./drafts.ts";
import { language, type Message, setTimeZone, t, word } from "./language.ts";
import { Icon, type IconName } from "./parts/icon.tsx";
import { act, Notice } from "./parts/notice.tsx";
import { Brand, Preferences } from "./parts/preferences.tsx";
import { Loaded } from "./parts/states.tsx";
import { href, route } from "./route.ts";
import { Identity, signOut } from "./session.ts";
import { Consent } from "./views/consent.tsx";
import { Recaps } from "./views/conversations/recaps.tsx";
import { Drawer } from "./views/drawer.tsx";
import { Facts } from "./views/knowledge/facts.tsx";
import { Pages } from "./views/knowledge/pages.tsx";
import { Skills } from "./views/knowledge/skills.tsx";
import { Tasks } from "./views/knowledge/tasks.tsx";
import { Library } from "./views/library/library.tsx";
import { Activity } from "./views/memories/activity.tsx";
import { Search } from "./views/memories/search.tsx";
import { Overview } from "./views/overview/overview.tsx";
import { Settings } from "./views/settings/settings.tsx";
import { SignIn } from "./views/sign-in.tsx";
import { Sleep } from "./views/sleep/sleep.tsx";

const VIEWS: Record<IconName, [title: Message, about: Message, view: () => JSX.Element]> = {
  overview: ["Overview", "Whether haima is helping, and what waits for you.", Overview],
  search: ["Memories", "Everything that was said or stored, word for word.", Search],
  recap: ["Recaps", "What each conversation was about, and what it left open.", Recaps],
  activity: ["Activity", "Each batch of writes, and who made it.", Activity],
  facts: ["Facts", "What holds, and what held, of people and things.", Facts],
  pages: ["Pages", "The vault's notes and tides.", Pages],
  tasks: ["Tasks", "Work that agents hand to one another.", Tasks],
  skills: ["Skills", "A proposed skill reaches agents only once you approve it.", Skills],
  library: ["Library", "The little that agents are told as they start, and when a command fails.", Library],
  sleep: ["Sleep", "Idle conversations are distilled, and knowledge is consolidated.", Sleep],
  settings: ["Settings", "Each change is validated, and the last file is kept as a backup.", Settings],
};

function onKey(event: KeyboardEvent): void {
  if (event.key !== "/" || (event.target as Element).closest("input, textarea, select, dialog")) return;
  event.preventDefault();
  if (route.value.view === "search") document.querySelector<HTMLElement>("[type=search]")?.focus();
  else location.hash = href("search");
}

function Shell({ agent, access }: { agent: string; access: string }): JSX.Element {
  const { view, params } = useCell(route);
  const current = (Object.hasOwn(VIEWS, view) ? view : "overview") as IconName;
  const [title, about, View] = VIEWS[current];
  const main = useRef<HTMLElement>(null);
  document.title = `${t(title)} · haima`;
  useLayoutEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  return (
    <div class="shell">
      <header class="side">
        <button type="button" class="skip" onClick={() => main.current?.focus()}>
          {t("Skip to the content")}
        </button>
        <Brand />
        <nav>
          {(Object.keys(VIEWS) as IconName[]).map((name) => (
            <a key={name} href={href(name)} aria-current={name === current ? "page" : undefined}>
              <Icon name={name} />
              {t(VIEWS[name][0])}
            </a>
          ))}
        </nav>
      </header>
      <main ref={main} tabIndex={-1} key={current}>
        <h1>{t(title)}</h1>
        <p class="lede">{t(about)}</p>
        <View />
        {!params.id && <Notice />}
      </main>
      <footer class="account">
        <Preferences />
        <p class="row spread">
          <span class="muted clip">
            {agent} · {word(access)}
          </span>
          <button type="button" class="quiet" onClick={() => act(signOut(), t("Signed out."))}>
            {t("Sign out")}
          </button>
        </p>
      </footer>
      {params.id && <Drawer id={params.id} />}
    </div>
  );
}

function SignedIn(): JSX.Element {
  const reading = useCall("whoami", {});
  setTimeZone(reading.data?.time_zone);
  if (reading.data) claimDrafts(reading.data.agent);
  // Once there is a view, it reports a failure itself.
  return (
    <Loaded reading={reading.data ? { ...reading, failure: undefined } : reading}>
      {(identity) => (
        <Identity.Provider value={identity}>
          <Shell {...identity} />
        </Identity.Provider>
      )}
    </Loaded>
  );
}

export function App(): JSX.Element {
  const chosen = useCell(language);
  const secret = useCell(token);
  const { view } = useCell(route);
  document.documentElement.lang = chosen;
  if (!secret) return <SignIn />;
  return view === "consent" ? <Consent /> : <SignedIn key={secret} />;
}
