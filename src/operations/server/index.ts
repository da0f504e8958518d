import { createToken, revoke, tokens } from "./tokens.ts";

export const serverOperations = { create_token: createToken, tokens, revoke_token: revoke };
