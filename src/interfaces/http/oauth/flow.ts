import OAuth from "@node-oauth/oauth2-server";
import type { Runtime } from "../../../store/runtime/context.ts";
import {
  findGrantByCode,
  findGrantBySecret,
  type Grant,
  renew,
  SECRET_MS,
  saveConsent,
  spendCode,
  spendRefresh,
} from "../../../workflows/credentials/grants.ts";
import { revokeToken } from "../../../workflows/credentials/sql.ts";
import { digestOf, newSecret, stateOf } from "../../../workflows/credentials/token.ts";
import { namesDocument } from "./client-documents.ts";
import { isRegistered, type Registration, registrationOf } from "./clients.ts";

export const GRANT_TYPES = ["authorization_code", "refresh_token"];
/** Sessions of one application share a refresh token, and a reply may be lost. For this long, a repeat is no theft. */
const GRACE_MS = 600_000;

/** What a person has just allowed: the token, its code, and the client as it described itself. */
interface Consented {
  id: string;
  code: string;
  client: Registration;
}

type Fields = Record<string, string | undefined>;

/** The library's `user` is our token, which holds all that the person chose. */
function modelOf(
  { db, now }: Runtime,
  audience: string,
  consented?: Consented,
): OAuth.AuthorizationCodeModel & OAuth.RefreshTokenModel {
  const usable = <Found extends Grant>(grant: Found | undefined): grant is Found =>
    grant?.audience === audience && stateOf(grant, now()) === "active";
  const holders = ({ id, client }: Grant): { client: OAuth.Client; user: OAuth.User } => ({
    client: { id: client, grants: GRANT_TYPES },
    user: { id },
  });
  const secret = async (): Promise<string> => newSecret();
  return {
    generateAccessToken: secret,
    generateRefreshToken: secret,
    generateAuthorizationCode: async () => consented!.code,
    // Every request's token is checked in one place, with or without OAuth.
    getAccessToken: async () => undefined,
    async getClient(clientId) {
      const registration = consented?.client ?? registrationOf(clientId);
      // A document is read at consent alone. The code is then bound to this id and its redirect.
      const isKnown = registration !== undefined || namesDocument(clientId);
      return isKnown && { id: digestOf(clientId), redirectUris: registration?.redirect_uris, grants: GRANT_TYPES };
    },
    validateRedirectUri: async (redirect, client) => isRegistered(redirect, [client.redirectUris ?? []].flat()),
    async saveAuthorizationCode(code, client, user) {
      const consent = { client: client.id, audience, redirect: code.redirectUri, challenge: code.codeChallenge! };
      await saveConsent(db, user.id, consent, digestOf(code.authorizationCode));
      return { ...code, client, user };
    },
    async getAuthorizationCode(authorizationCode) {
      const grant = await findGrantByCode(db, digestOf(authorizationCode));
      if (!usable(grant)) return undefined;
      // A code that comes twice has been seen by someone else.
      if (grant.renewedAt !== null) return void (await revokeToken(db, grant.id, now()));
      const { redirect: redirectUri, challenge: codeChallenge } = grant;
      const expiresAt = new Date(Date.now() + grant.expiresAt - now());
      return {
        authorizationCode,
        expiresAt,
        redirectUri,
        codeChallenge,
        codeChallengeMethod: "S256",
        ...holders(grant),
      };
    },
    revokeAuthorizationCode: ({ user }) => spendCode(db, user.id, now()),
    async getRefreshToken(refreshToken) {
      const grant = await findGrantBySecret(db, digestOf(refreshToken));
      if (!usable(grant) || grant.purpose !== "refresh") return undefined;
      if (now() - (grant.spentAt ?? now()) > GRACE_MS) return void (await revokeToken(db, grant.id, now()));
      return { refreshToken, ...holders(grant) };
    },
    revokeToken: ({ refreshToken }) => spendRefresh(db, digestOf(refreshToken!), now()).then(() => true),
    async saveToken(token, client, user) {
      await renew(db, user.id, digestOf(token.accessToken), digestOf(token.refreshToken!), now());
      return { ...token, accessToken: token.accessToken, client, user };
    },
  };
}

function serverFor(runtime: Runtime, audience: string, consented?: Consented): OAuth {
  return new OAuth({
    model: modelOf(runtime, audience, consented),
    accessTokenLifetime: SECRET_MS / 1000,
    allowEmptyState: true,
    requirePKCE: true,
    requireClientAuthentication: { authorization_code: false, refresh_token: false },
  });
}

/** Rights are what the person chose, whatever scope the client asked for. */
function requestOf({ scope: _, ...body }: Fields, authorization?: string): OAuth.Request {
  const headers = {
    "content-type": "application/x-www-form-urlencoded",
    "content-length": "1",
    ...(authorization && { authorization }),
  };
  return new OAuth.Request({ method: "POST", query: {}, headers, body });
}

/** Lets the client trade the code for this token's first secret. */
export async function issueCode(
  runtime: Runtime,
  audience: string,
  fields: Fields,
  consented: Consented,
): Promise<void> {
  const options = { authenticateHandler: { handle: () => ({ id: consented.id }) } };
  await serverFor(runtime, audience, consented).authorize(requestOf(fields), new OAuth.Response(), options);
}

/** The answer to a request for a secret, or its refusal in OAuth's form. A failure of the store is thrown. */
export async function exchange(
  runtime: Runtime,
  audience: string,
  fields: Fields,
  authorization: string | undefined,
): Promise<{ body: object; status: number }> {
  const response = new OAuth.Response();
  await serverFor(runtime, audience)
    .token(requestOf(fields, authorization), response)
    .catch((error) => {
      if (error.code >= 500) throw error.inner ?? error;
    });
  return { body: response.body, status: response.status ?? 200 };
}

/** Any of a token's secrets ends it. */
export async function revokeBySecret({ db, now }: Runtime, secret: string): Promise<void> {
  const grant = await findGrantBySecret(db, digestOf(secret));
  if (grant) await revokeToken(db, grant.id, now());
}
