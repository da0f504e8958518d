import type { HaimaError } from "../../base/errors.ts";
import type { Token } from "../../workflows/credentials/token.ts";
import type { Session } from "../client/tool.ts";

/** What a request carries past the token check. */
export interface Env {
  Variables: {
    token: Token;
    session: Session;
    failure?: HaimaError;
  };
}
