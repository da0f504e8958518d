import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { derivedId } from "../../base/ids.ts";
import type { Listed } from "./files.ts";
import { copiesOf } from "./reading.ts";

/** Too short to confirm a guess at the passphrase, and long enough to notice a mistyped one without the slow check. */
const CHECK_LENGTH = 4;

export const About = z.object({ project: z.string().nullable() });
export type About = z.output<typeof About>;

/** What opens one folder. It is kept beside the store and not in it, so that no backup or export holds it. */
export interface Keys {
  /** By the id of their key file. The first encrypts. There are more when two machines began the folder at once. */
  identities: Record<string, string>;
  check: string;
  /** The first key file, in base64, for a folder that has lost it. */
  marker: string;
}

export function keysPath(home: string, folder: string): string {
  return join(home, `sync-${folder}.key`);
}

export function loadKeys(home: string, folder: string): Keys | undefined {
  const path = keysPath(home, folder);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined;
}

export async function saveKeys(home: string, folder: string, keys: Keys): Promise<void> {
  const { default: writeFile } = await import("write-file-atomic");
  writeFile.sync(keysPath(home, folder), JSON.stringify(keys), { mode: 0o600 });
}

export function removeKeys(home: string, folder: string): void {
  rmSync(keysPath(home, folder), { force: true });
}

export function checkOf(identities: Keys["identities"], passphrase: string): string {
  return derivedId("", Object.values(identities)[0], passphrase).slice(0, CHECK_LENGTH);
}

export function needsPassphrase(cause: string): HaimaError {
  return new HaimaError("UNAUTHENTICATED", cause, "Set HAIMA_SYNC_KEY, or run `haima sync FOLDER` in a terminal.");
}

/** A new identity, in a file that `age -d -i` takes as it is. The passphrase's slow hash is then paid once a machine. */
export async function createKey(about: About, passphrase: string): Promise<{ identity: string; bytes: Uint8Array }> {
  const { Encrypter, generateX25519Identity } = await import("age-encryption");
  const [identity, encrypter] = [await generateX25519Identity(), new Encrypter()];
  encrypter.setPassphrase(passphrase);
  return { identity, bytes: await encrypter.encrypt(`# ${JSON.stringify(about)}\n${identity}\n`) };
}

/** `wrong` is for the passphrase. Undefined means that the file has not arrived whole. */
export async function openKey(
  path: string,
  file: Listed,
  passphrase: string,
): Promise<{ identity: string; about: About; bytes: Buffer } | "wrong" | undefined> {
  const decrypter = new (await import("age-encryption")).Decrypter();
  decrypter.addPassphrase(passphrase);
  let outcome: "wrong" | undefined;
  for await (const bytes of copiesOf(path, file)) {
    try {
      const [comment, identity] = (await decrypter.decrypt(bytes, "text")).split("\n");
      return { identity: identity!, about: About.parse(JSON.parse(comment!.slice(2))), bytes };
    } catch (error) {
      if (/no identity matched/.test(String(error))) outcome = "wrong";
    }
  }
  return outcome;
}

export async function seal({ identities }: Keys, bytes: Uint8Array): Promise<Uint8Array> {
  const { Encrypter, identityToRecipient } = await import("age-encryption");
  const encrypter = new Encrypter();
  encrypter.addRecipient(await identityToRecipient(Object.values(identities)[0]!));
  return encrypter.encrypt(bytes);
}

export async function unseal({ identities }: Keys, bytes: Uint8Array): Promise<Uint8Array> {
  const decrypter = new (await import("age-encryption")).Decrypter();
  for (const identity of Object.values(identities)) decrypter.addIdentity(identity);
  return decrypter.decrypt(bytes);
}
