import type { Session } from "../mcp/tool.ts";
import type { HaimaError } from "../model/errors.ts";
import type { Token } from "../model/token.ts";

/** What a request carries past the token check. */
export interface Env {
  Variables: {
    token: Token;
    session: Session;
    failure?: HaimaError;
  };
}
