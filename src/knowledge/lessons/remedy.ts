import type { Step } from "../../memory/memories/steps.ts";
import type { Part } from "./command.ts";
import type { Reading, Symptom } from "./error.ts";
import type { Said } from "./sentence.ts";

/** A step, or a message, of one conversation. */
export interface Event {
  id: string;
  time: number;
  step?: Step;
  /** The agent's own words. */
  text?: string;
  /** The user spoke. */
  isPrompt?: boolean;
}

/** A step with its command read, and its error if it failed. `at` is its place among the events. */
export interface Run extends Event {
  step: Step;
  at: number;
  parts: Part[];
  reading?: Reading;
}

/** What got past one failure. */
export interface Remedy {
  kind: "changed" | "first" | "edit";
  /** The same for every use of this remedy. */
  key: string;
  command?: string;
  /** What a changed command lacks of the one that failed, and what it has besides. */
  dropped?: string[];
  added?: string[];
  /** The flag that the program would not take. */
  refused?: string;
  bypass?: true;
  /** The finding that an edit settled. */
  rule?: string;
  line?: string;
  said?: Said;
  /** What both the error and the remedy name, such as a package or a folder. */
  anchor?: string;
  /** The steps that show it. The last is the retry that passed. */
  sources: string[];
  /** Of that retry. */
  time: number;
}

export type Attempt = Omit<Remedy, "time">;

export interface Failure extends Symptom {
  id: string;
  time: number;
  command: string;
  remedies: Remedy[];
  /** The keys of the remedies that were tried, and did not get past it. */
  tried: string[];
}
