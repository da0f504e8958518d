import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { call, type OutputOf, setToken, token } from "./api.ts";
import { route, setParams } from "./route.ts";

const SESSION_LABEL = "panel session";

export const Identity = createContext<OutputOf<"whoami">>({ agent: "", access: "read", projects: null });

/** For hiding what the server would refuse. */
export function useAccess(): { agent: string; canWrite: boolean; isOwner: boolean; isLimited: boolean } {
  const { agent, access, projects } = useContext(Identity);
  return { agent, canWrite: access !== "read", isOwner: access === "owner", isLimited: projects !== null };
}

/** Takes a token out of the address. The one in a link from `haima panel` is traded for a day's, and so works once. */
export async function signInFromAddress(): Promise<void> {
  const { link, token: given } = route.value.params;
  if (!link && !given) return;
  setParams({ link: undefined, token: undefined });
  if (!link) return setToken(given!);
  try {
    const { agent, access } = await call("whoami", {}, { as: link });
    const made = await call("create_token", { agent, access, label: SESSION_LABEL, days: 1 }, { as: link });
    await call("revoke_token", { id: link }, { as: made.token });
    setToken(made.token, localStorage);
  } catch {
    // A used link leaves the earlier session, or the sign-in form, in place.
  }
}

/** A token that a person pasted is theirs, and stays valid. */
export async function signOut(): Promise<void> {
  const isTraded = Object.values(localStorage).includes(token.value);
  if (isTraded) await call("revoke_token", { id: token.value! }).catch(() => undefined);
  setToken(null);
}
