import { asHaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import { loadConfig } from "../../store/settings/load.ts";
import type { Config } from "../../store/settings/settings.ts";
import { connect } from "../client/connect.ts";
import type { Console, SetupRequest, SetupResult } from "./setup.ts";

const OFFER =
  "Search by meaning also finds answers that are worded unlike the question. Its model runs on this machine: " +
  "a 220 MB download, about 300 MB of memory while in use, and about a minute of one core for each 2 MB of conversation.";

/** After a host was connected. `--yes` is no consent to a download, so without an answer it is only mentioned. */
export async function offerEmbeddings(
  { environment }: Config,
  { remove, yes }: SetupRequest,
  { directory, progress, ask }: Console,
  result: SetupResult,
): Promise<SetupResult> {
  if (remove || !result.applied || result.changes.length === 0) return result;
  const config = await loadConfig(environment);
  if (config.url || config.embeddings.model) return result;
  const noting = (note: string): SetupResult => ({ ...result, notes: [...result.notes, note] });
  if (yes || !ask) return noting(`${OFFER} To switch it on: haima embeddings enable`);
  if (!(await ask(`${OFFER}\nSwitch it on?`))) return noting("To search by meaning later: haima embeddings enable");
  const connection = connect(config, { directory });
  try {
    await connection.call("enable_embeddings", {}, { onProgress: progress });
    return noting(say("Search by meaning is on."));
  } catch (error) {
    return noting(
      `Search by meaning is not ready. ${asHaimaError(error).message} Try again with: haima embeddings enable`,
    );
  } finally {
    await connection.close();
  }
}
