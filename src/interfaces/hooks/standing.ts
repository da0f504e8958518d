import type { Answer } from "../../outside/hosts/adapter.ts";
import { homeOf } from "../../store/settings/home.ts";
import type { Environment } from "../../store/settings/settings.ts";
import { OpenTurns } from "../../workflows/capture/turns.ts";
import type { Connection } from "../client/connect.ts";
import { answer } from "./answer.ts";
import type { HookEvent } from "./event.ts";

/** Hooks that a running process answers, on a store that is open already: a host's MCP server, or its plugin's helper. */
export class StandingHooks {
  readonly #environment: Environment;
  readonly #store: (event: HookEvent) => Promise<Connection>;
  readonly #turns: OpenTurns;

  constructor(environment: Environment, store: (event: HookEvent) => Promise<Connection>) {
    this.#environment = environment;
    this.#store = store;
    this.#turns = new OpenTurns(homeOf(environment), environment);
  }

  answer(event: HookEvent, began = Date.now()): Promise<Answer> {
    const environment = this.#environment;
    const [directory] = event.entry.folders ?? [];
    this.#turns.follow(event.name, event.entry);
    return answer(event, {
      home: homeOf(environment),
      environment,
      began,
      isStrict: true,
      // Asked for at each event, since the agent may have moved to another folder or branch.
      connection: () => this.#store(event).then((store) => store.at(directory ?? store.caller.place.directory!)),
      capture: (urgency) => this.#turns.capture(urgency),
    });
  }

  /** The host has gone, perhaps in the middle of a turn. */
  close(): Promise<void> {
    return this.#turns.close().catch(() => undefined);
  }
}
