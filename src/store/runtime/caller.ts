export const ACCESS_LEVELS = ["read", "write", "owner"] as const;
export type Access = (typeof ACCESS_LEVELS)[number];

/** Who is asking. It comes from the connection, never from an operation's input. */
export interface Caller {
  agent: string;
  access: Access;
  /** One MCP session, library handle or command. Many may share an agent's name. */
  connection: string;
  /** A token's limit: it reads and writes these projects alone, and nothing global. */
  projects?: string[];
  /** An application that was allowed all projects. No name or place opens an isolated one to it. */
  isKeptFromIsolated?: boolean;
  /** The folders that it may have read on this machine. Absent for a person at the command line. */
  roots?: string[];
  place: Place;
  /** The id of the end user for whom it calls. It then reaches that user's store, and no other. */
  user?: string;
  /** An end user who may also read what was stored outside any end user. */
  readsCommon?: boolean;
  /** It reads the common knowledge for an end user, who is not the person that this store knows. */
  isGuest?: boolean;
  /** An application that a person let in, who was not asked about end users. */
  reachesNoEndUser?: boolean;
  /** A person who is looking on. What a view reads, and reads again, is no use of a memory. */
  isOnlooker?: boolean;
}

/** Where the caller is working. */
export interface Place {
  directory?: string;
  project?: string;
  /** For an end user: the project in which the program itself works, and so keeps its common knowledge. */
  commonProject?: string;
  branch?: string;
  platform?: string;
}

export function allows(held: Access, needed: Access): boolean {
  return ACCESS_LEVELS.indexOf(held) >= ACCESS_LEVELS.indexOf(needed);
}

/** Names of agents, topics and tags are stored this way, so that `Reviewer` and `reviewer` are one. */
export function normaliseName(name: string): string {
  return name.normalize("NFKC").trim().toLowerCase();
}

/** The agent name of the person at the command line. */
export const PERSON = "user";
