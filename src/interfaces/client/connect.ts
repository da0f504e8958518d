import { asHaimaError } from "../../base/errors.ts";
import { randomId } from "../../base/ids.ts";
import { type Access, type Caller, normaliseName } from "../../store/runtime/caller.ts";
import type { RequestOptions } from "../../store/runtime/context.ts";
import type { Job } from "../../store/runtime/jobs.ts";
import type { Client } from "../../store/runtime/operation.ts";
import { placeOf } from "../../store/runtime/place.ts";
import type { Config } from "../../store/settings/settings.ts";
import { confined } from "../app/end-users.ts";
import { admit } from "../app/invoke.ts";
import { operationNamed } from "../app/lookup.ts";
import type { Call, Transport } from "./connection.ts";
import { localTransport } from "./local.ts";

export interface Identity {
  directory: string;
  access?: Access;
  roots?: string[];
  /** Used when the settings name no agent. */
  defaultAgent?: string;
  connection?: string;
  /** Background work that this process offers to do, once it has opened a local store. */
  jobs?: Job[];
}

export interface Connection {
  config: Config;
  caller: Caller;
  call: Call;
  /** For commands that work on this machine and reach the store through operations. */
  client(options?: RequestOptions): Client;
  /** The same store under another agent's name. Absent with a server, where the name is the token's. */
  as?(agent: string): Connection;
  /** The same caller, working in this folder as it is now. */
  at(directory: string): Connection;
  /** The same, confined to one end user. */
  forUser(user: string, readsCommon: boolean): Connection;
  close(): Promise<void>;
}

function placeFor(config: Config, directory: string): Caller["place"] {
  const place = placeOf(directory, config);
  return { ...place, project: config.project ?? place.project };
}

function connectionOver(transport: Transport, config: Config, caller: Caller): Connection {
  const client = (options?: RequestOptions): Client => ({
    config,
    caller,
    isRemote: Boolean(config.url),
    progress: options?.onProgress ?? (() => undefined),
    send: (name, input, own) => transport.send(caller, name, input, { onProgress: options?.onProgress, ...own }),
  });
  const call = async (name: string, input: unknown, options?: RequestOptions): Promise<unknown> => {
    try {
      const operation = await operationNamed(name);
      const here = operation.onClient?.(admit(name, operation, caller, input), client(options));
      return await (here ?? transport.send(caller, name, input, options));
    } catch (error) {
      throw asHaimaError(error);
    }
  };
  const as = (agent: string): Connection =>
    connectionOver(transport, config, { ...caller, agent: normaliseName(agent) });
  return {
    config,
    caller,
    call: call as Call,
    client,
    as: config.url ? undefined : as,
    at: (directory) => connectionOver(transport, config, { ...caller, place: placeFor(config, directory) }),
    forUser(user, readsCommon) {
      // A program is deployed in one folder after another, and its users' memories must not stay behind in the last.
      const place = { directory: caller.place.directory, project: config.project, commonProject: caller.place.project };
      return connectionOver(transport, config, confined({ ...caller, place }, user, readsCommon));
    },
    close: () => transport.close(),
  };
}

function remoteTransport(config: Config): Transport {
  let loading: Promise<Transport> | undefined;
  return {
    async send(...request) {
      loading ??= import("./remote.ts").then((remote) => remote.remoteTransport(config));
      return (await loading).send(...request);
    },
    close: async () => undefined,
  };
}

/** Local or remote is chosen here, once. Nothing is opened until the first call. */
export function connect(config: Config, identity: Identity, now?: () => number): Connection {
  const { directory, access = "owner", roots, jobs, defaultAgent = "user", connection = randomId("s") } = identity;
  const agent = normaliseName(config.agent ?? defaultAgent);
  const caller: Caller = {
    agent,
    access,
    connection,
    roots,
    place: placeFor(config, directory),
  };
  const transport: Transport = config.url ? remoteTransport(config) : localTransport(config, now, jobs);
  return connectionOver(transport, config, caller);
}
