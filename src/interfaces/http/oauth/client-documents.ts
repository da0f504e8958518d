import * as z from "zod";
import { HaimaError, messageOf } from "../../../base/errors.ts";
import { say } from "../../../base/locale/say.ts";
import { proxiedFetch } from "../../../outside/providers/network.ts";
import { tryJson } from "../../../outside/sources/json.ts";
import type { Config } from "../../../store/settings/settings.ts";
import { Registration } from "./clients.ts";

// An application may give as its id the address of a document that describes it. A stranger chooses that address, so it
// is fetched only from hosts that the owner has listed, only once an owner is signed in, and no redirect is followed.

const MOST_BYTES = 16_384;
const PATIENCE_MS = 5_000;

const Document = Registration.extend({
  client_id: z.string(),
  token_endpoint_auth_method: z.literal("none").optional(),
});

export function namesDocument(clientId: string): boolean {
  return /^https?:/i.test(clientId);
}

function unusable(cause: string): HaimaError {
  const next = "Have the application register itself, or ask its maker to mend the document.";
  return new HaimaError("INVALID_INPUT", say`This application's description cannot be used: ${cause}.`, next);
}

/** The address, if a document may be fetched from it. This uses no network. */
export function documentAddress({ server }: Config, clientId: string): URL {
  const url = URL.parse(clientId);
  // An id that is not in its plainest spelling, as with `..` in its path, could mean another place to another reader.
  if (
    url?.protocol !== "https:" ||
    url.href !== clientId ||
    url.pathname === "/" ||
    url.hash ||
    url.username ||
    url.password
  )
    throw unusable(say("its id is not a plain HTTPS address with a path"));
  const hosts = server.client_hosts.flatMap((list) => list.split(","));
  if (hosts.some((host) => URL.parse(`https://${host.trim()}`)?.host === url.host)) return url;
  throw new HaimaError(
    "FORBIDDEN",
    say`This application is described at ${url.host}, from which this server fetches nothing.`,
    "If you trust that host, add it to `server.client_hosts` in the server's settings.",
  );
}

async function fetchText(config: Config, url: URL): Promise<string> {
  const init = {
    redirect: "error",
    headers: { accept: "application/json" },
    signal: AbortSignal.timeout(PATIENCE_MS),
  } as const;
  const { status, body } = await proxiedFetch(config.proxy)(url, init);
  let bytes = Buffer.alloc(0);
  for await (const chunk of body ?? []) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > MOST_BYTES) throw new Error(say`it is over ${MOST_BYTES} bytes`);
  }
  if (status !== 200) throw new Error(say`its host answered with the status ${status}`);
  return bytes.toString();
}

export async function fetchRegistration(config: Config, clientId: string): Promise<Registration> {
  const text = await fetchText(config, documentAddress(config, clientId)).catch((error) => {
    throw error instanceof HaimaError ? error : unusable(messageOf(error));
  });
  const document = Document.safeParse(tryJson(text)).data;
  if (!document) throw unusable(say("it does not describe a client with safe redirects and no secret"));
  if (document.client_id !== clientId) throw unusable(say("it names another client_id"));
  return document;
}
