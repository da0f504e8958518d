import { HaimaError } from "../../base/errors.ts";
import { say } from "../../base/locale/say.ts";

/** The model objects to this input, as opposed to being down: asking again is useless, asking with less may work. */
export class Refusal extends HaimaError {
  readonly tooLong: boolean;

  constructor(message: string, tooLong = false) {
    super("PROVIDER_FAILED", message, say("Check the model's name and limits in `haima config`."));
    this.tooLong = tooLong;
  }
}

export type OnDownload = (file: string, bytes: number, total: number | undefined) => void;

export interface CallOptions {
  signal?: AbortSignal | undefined;
  /** Someone is waiting, so an endpoint gets one short try. */
  hurried?: boolean;
}

/** Vectors have length 1. */
export interface Embedder {
  /** Differs whenever vectors would not be comparable. */
  readonly id: string;
  readonly model: string;
  readonly local: boolean;
  /** Downloads and converts a local model, if that is still to do. */
  prepare(onDownload?: OnDownload): Promise<void>;
  /** Always hurried. */
  query(text: string): Promise<Float32Array>;
  /** One answer for each text. Throws when the model itself is out of reach. */
  passages(texts: string[], options?: CallOptions): Promise<(Float32Array | Refusal)[]>;
}

export interface Reranker {
  readonly model: string;
  prepare(onDownload?: OnDownload): Promise<void>;
  /** One score for each text. Models differ in scale, so only the order means anything. */
  score(query: string, texts: string[]): Promise<number[]>;
}

export interface Prompt {
  signal?: AbortSignal | undefined;
  system?: string;
  prompt: string;
  maxTokens: number;
  /** Further tries after an outage or a rate limit; 3 unless given. */
  retries?: number;
  /** The caller has redacted it, as one must before text becomes JSON. */
  isRedacted?: boolean;
}

export interface Completion {
  /** Without any thinking block. */
  text: string;
  /** In tokens; estimated where the provider reports none. */
  usage: { input: number; output: number };
  /** The reply hit the token limit or was refused, so it is not a whole answer. */
  incomplete: boolean;
  refused?: true;
}

export interface Llm {
  readonly model: string;
  complete(prompt: Prompt): Promise<Completion>;
}
