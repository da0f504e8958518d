import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { type OutputOf, post, setToken, token } from "./api.ts";
import { forgetDrafts } from "./drafts.ts";
import { route, setParams } from "./route.ts";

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
  const earlier = token.value;
  // A used link leaves the earlier session, or the sign-in form, in place.
  const made = await post<{ token: string }>("panel/sign-in", {}, { as: link }).catch(() => undefined);
  if (!made) return;
  setToken(made.token, localStorage);
  if (earlier) await post("panel/sign-out", {}, { as: earlier }).catch(() => undefined);
}

/** Rejects if the server cannot be told, since the sign-in would then still be good. */
export async function signOut(): Promise<object> {
  const result = await post<object>("panel/sign-out", {});
  forgetDrafts();
  setToken(null);
  return result;
}
