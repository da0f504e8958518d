import type { Context, HonoRequest } from "hono";
import { stream } from "hono/streaming";
import { asHaimaError, HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";
import type { Progress } from "../../base/progress.ts";
import { within } from "../../base/within.ts";
import type { OperationName } from "../app/operations.ts";
import { EVENT_LINES, HEADERS, type WireEvent } from "../client/wire.ts";
import { encodedHeader } from "./callers.ts";
import type { Env } from "./env.ts";

const QUICK_MS = 1_000;
const SIGN_OF_LIFE_MS = 250;

function utf8(bytes: ArrayBuffer): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    const next = say("Send it as UTF-8. On Windows, save the JSON in a UTF-8 file and use `curl --data-binary @FILE`.");
    throw new HaimaError("INVALID_INPUT", "The body is not UTF-8.", next);
  }
}

/** Whatever its Content-Type: `curl -d` calls JSON a form. */
export async function jsonBody(request: HonoRequest): Promise<unknown> {
  const text = utf8(await request.arrayBuffer());
  try {
    return text.trim() ? JSON.parse(text) : {};
  } catch {
    throw new HaimaError("INVALID_INPUT", "The body is not JSON.", "Send the operation's input as one JSON object.");
  }
}

/** `POST /v1/<operation>`. A reply that is not quick becomes lines of progress, if the client accepts them. */
export async function serveOperation(c: Context<Env, "/v1/:name">): Promise<Response> {
  let progress: Progress | undefined;
  const running: Promise<unknown> = c.var.session.call(
    c.req.param("name") as OperationName,
    (await jsonBody(c.req)) as never,
    { requestId: encodedHeader(c.req, HEADERS.request), onProgress: (latest) => (progress = latest) },
  );
  const last = running.then(
    (result): WireEvent => ({ result }),
    (error): WireEvent => ({ error: asHaimaError(error).toJSON() }),
  );
  const isPlain = !c.req.header("accept")?.includes(EVENT_LINES) || (await within(QUICK_MS, last));
  if (isPlain) return c.json((await running) as object);
  c.header("Content-Type", EVENT_LINES);
  c.header("X-Accel-Buffering", "no");
  return stream(c, async (lines) => {
    for (let event: WireEvent | undefined; !event && !lines.aborted; ) {
      event = await within(SIGN_OF_LIFE_MS, last);
      await lines.writeln(JSON.stringify(event ?? { progress }));
    }
  });
}
