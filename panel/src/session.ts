import { createContext } from "preact";
import { useContext } from "preact/hooks";
import {
  type Failure,
  forgetSharedToken,
  type OutputOf,
  post,
  setToken,
  sharedToken,
  signedOutBecause,
  token,
} from "./api.ts";
import { t } from "./language.ts";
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
  const made = await post<{ token: string }>("panel/sign-in", {}, { as: link }).catch(({ code, message }: Failure) =>
    signedOutBecause.set(code === "UNAUTHENTICATED" ? t("That link has been used, or has expired.") : message),
  );
  if (!made) return;
  setToken(made.token, localStorage);
  if (earlier) await post("panel/sign-out", {}, { as: earlier }).catch(() => undefined);
}

/** Ends the browser's sign-in too, if this tab has its own. Rejects if the server cannot be told, as they would stay good. */
export async function signOut(): Promise<object> {
  for (const secret of new Set([sharedToken(), token.value])) {
    if (!secret) continue;
    await post("panel/sign-out", {}, { as: secret }).catch((failure: Failure) => {
      if (failure.code !== "UNAUTHENTICATED") throw failure;
    });
  }
  forgetSharedToken();
  setToken(null);
  return {};
}
