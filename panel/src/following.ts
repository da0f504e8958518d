import { post, revision, token } from "./api.ts";

const PULSE_MS = 2_000;
/** Some things change by the clock or on the disk alone, such as a lease or a host's hooks. */
const PULSES_A_REFRESH = 15;

function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Until all that is on screen has been read. */
async function settled(): Promise<void> {
  do await pause(50);
  while (document.querySelector('[aria-busy="true"]'));
}

export function refresh(): Promise<void> {
  revision.set(revision.value + 1);
  return settled();
}

/** Reads the view again when the store changes. It waits for each reading, so a busy store cannot starve a slow one. */
export async function followStore(): Promise<never> {
  for (let [known, calm] = ["", 0]; ; calm++) {
    await pause(PULSE_MS);
    if (document.hidden || !token.value) continue;
    const { version } = await post<{ version: string }>("panel/pulse", {}).catch(() => ({ version: "away" }));
    if (version === known && calm < PULSES_A_REFRESH) continue;
    [known, calm] = [version, 0];
    await settled();
    await refresh();
  }
}

/** A browser restores the scroll before the view is read, when there is nothing to scroll. */
export function keepScroll(): void {
  history.scrollRestoration = "manual";
  let timer: ReturnType<typeof setTimeout> | undefined;
  let isRestoring = false;
  const note = (): void => {
    clearTimeout(timer);
    if (!isRestoring && history.state?.scroll !== scrollY) history.replaceState({ scroll: scrollY }, "");
  };
  const restore = async (): Promise<void> => {
    const scroll = history.state?.scroll;
    if (scroll === undefined) return;
    isRestoring = true;
    await settled();
    scrollTo(0, scroll);
    isRestoring = false;
  };
  addEventListener("scroll", () => {
    clearTimeout(timer);
    timer = setTimeout(note, 300);
  });
  addEventListener("click", note, { capture: true });
  // From here on `history.state` is another view's, though `hashchange` comes later.
  addEventListener("popstate", () => clearTimeout(timer));
  addEventListener("hashchange", ({ oldURL, newURL }) => {
    clearTimeout(timer);
    const [from, to] = [oldURL, newURL].map((url) => new URL(url).hash.split("?")[0]);
    if (from !== to && !history.state) scrollTo(0, 0);
    void restore();
  });
  void restore();
}
