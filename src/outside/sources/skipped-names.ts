const SECRET_FILES =
  /^\.env(?:\..+)?$|\.(?:env|pem|key|p12|pfx|kdbx|keystore)$|^id_(?:rsa|dsa|ecdsa|ed25519)$|^\.(?:npmrc|netrc|pgpass|pypirc|git-credentials)$|^\.?credentials(?:\.json)?$/i;
const GENERATED_FILES =
  /^(?:package-lock\.json|pnpm-lock\.yaml|go\.sum|\.DS_Store|Thumbs\.db)$|\.(?:lock|min\.js|min\.css|(?:js|css)\.map)$|-(?:wal|shm)$|^~\$/;

/** Why a file of this name is left out of a folder or an archive, if it is. */
export function reasonToSkip(name: string): "file of secrets" | "generated file" | undefined {
  if (SECRET_FILES.test(name)) return "file of secrets";
  return GENERATED_FILES.test(name) ? "generated file" : undefined;
}
