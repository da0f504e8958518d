import type { Writable } from "node:stream";

/** Past this, lines are dropped: a reader that has stalled must not fill the server's memory. */
const MOST_UNREAD = 2 ** 20;

/** Entries name who did what and how it ended. They never hold a token, a query or stored text. */
export type Log = (level: "info" | "warn" | "error", event: string, fields?: Record<string, unknown>) => void;

export function jsonLog(stream: Writable): Log {
  return (level, event, fields) => {
    if (stream.writableLength > MOST_UNREAD) return;
    stream.write(`${JSON.stringify({ time: new Date().toISOString(), level, event, ...fields })}\n`);
  };
}
