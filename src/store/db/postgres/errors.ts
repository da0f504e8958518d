import { HaimaError, messageOf } from "../../../base/errors.ts";
import { say } from "../../../base/locale/say.ts";

export function codeOf(error: unknown): string {
  return String((error as { code?: unknown })?.code ?? "");
}

/** The server went away, or is starting or stopping. The driver gives some of these no code. */
export function isDisconnection(error: unknown): boolean {
  if (error instanceof HaimaError) return false;
  return (
    /^(08...|57P0[1235]|25P03|E(CONN[A-Z]+|PIPE|TIMEDOUT|HOSTUNREACH|NETUNREACH|NOTFOUND|AI_AGAIN))$/.test(
      codeOf(error),
    ) || /^(Connection terminated|Client has encountered a connection error)/.test(messageOf(error))
  );
}

export function unavailable(error: unknown, location: string, next: string): HaimaError {
  const cause = say`Cannot use ${location}: ${messageOf(error) || codeOf(error)}.`;
  return new HaimaError("STORE_UNAVAILABLE", cause, next, { cause: error });
}

export function explain(error: unknown, location: string): unknown {
  const code = codeOf(error);
  if (isDisconnection(error))
    return unavailable(error, location, say("Check that PostgreSQL is running, then try again."));
  if (code === "55P03") {
    return new HaimaError(
      "STORE_BUSY",
      say`Another program holds ${location} locked.`,
      "Try again when it has finished.",
    );
  }
  if (/^(53...|58...|25006)$/.test(code)) {
    return unavailable(
      error,
      location,
      say("Check the server's disk and connection limit, and that it is not a standby."),
    );
  }
  if (code === "42501" || code === "3F000") {
    return unavailable(error, location, say("Give the role the right to create and use tables in its schema."));
  }
  if (code === "22P05") return unavailable(error, location, say("Use a database whose encoding is UTF8."));
  if (code === "54000") {
    const cause = say("A name or path is longer than PostgreSQL can index (about 2,700 bytes).");
    return new HaimaError("TOO_LARGE", cause, "Use a shorter one.", { cause: error });
  }
  return error;
}
