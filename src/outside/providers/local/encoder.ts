import ort from "onnxruntime-node";
import { HaimaError, messageOf } from "../../../base/errors.ts";
import { say } from "../../../base/locale/say.ts";
import { type Pooling, type Prefixes, poolingByName } from "../embedding.ts";
import { type ModelFiles, readJson } from "./files.ts";
import { encoderOf, type TokenizerFile } from "./tokenizer.ts";

/** A loaded model. It reads one text at a time: padding wastes work, and 8-bit results would vary with the batch. */
export interface Encoder {
  /** The text's pooled vector or, from a cross-encoder, the pair's logits. */
  run(text: string, pair?: string): Promise<Float32Array>;
  readonly isCrossEncoder: boolean;
  /** Those that its own files name. */
  readonly prefixes: Partial<Prefixes>;
  release(): Promise<void>;
}

interface ModelConfig {
  max_position_embeddings: number;
  type_vocab_size: number;
  num_key_value_heads: number;
  head_dim: number;
}

const MOST_TOKENS = 512;

function tensorOf(values: number[]): ort.Tensor {
  return new ort.Tensor("int64", BigInt64Array.from(values, BigInt), [1, values.length]);
}

function pool({ data, dims }: ort.Tensor, pooling: Pooling): Float32Array {
  const states = data as Float32Array;
  const width = dims.at(-1)!;
  if (pooling === "last") return states.slice(-width);
  const sum = states.slice(0, width);
  if (pooling === "mean") for (let i = width; i < states.length; i++) sum[i % width]! += states[i]!;
  return sum;
}

/** An export of a decoder asks for the tokens that came before, and there are none. */
function noPast({ num_key_value_heads = 0, head_dim = 0 }: Partial<ModelConfig>): ort.Tensor {
  return new ort.Tensor("float32", [], [1, num_key_value_heads, 0, head_dim]);
}

function poolingOf(folder: string): Pooling {
  const file = readJson<Record<string, unknown>>(folder, "1_Pooling/config.json");
  if (file.pooling_mode_lasttoken || file.pooling_mode === "lasttoken") return "last";
  if (file.pooling_mode_cls_token || file.pooling_mode === "cls") return "first";
  if (Object.keys(file).length > 0) return "mean";
  return /\bbge-/i.test(folder) ? "first" : (poolingByName(folder) ?? "mean");
}

async function openSession(onnx: string, threads: number): Promise<ort.InferenceSession> {
  try {
    // Without the arena, memory that one long text needed goes back to the system.
    return await ort.InferenceSession.create(onnx, {
      intraOpNumThreads: threads,
      enableCpuMemArena: false,
      logSeverityLevel: 3,
    });
  } catch (error) {
    const next = say("Use an export of ONNX opset 20 or lower, or serve the model from an endpoint.");
    throw new HaimaError("PROVIDER_FAILED", say`Could not load ${onnx}: ${messageOf(error)}`, next);
  }
}

export async function loadEncoder({ folder, onnx }: ModelFiles, threads: number): Promise<Encoder> {
  const config = readJson<ModelConfig>(folder, "config.json");
  const { max_seq_length } = readJson<{ max_seq_length: number }>(folder, "sentence_bert_config.json");
  const pooling = poolingOf(folder);
  const { prompts = {} } = readJson<{ prompts: Record<string, string> }>(folder, "config_sentence_transformers.json");
  const limit = Math.min(MOST_TOKENS, max_seq_length ?? MOST_TOKENS, config.max_position_embeddings ?? MOST_TOKENS);
  const file = readJson(folder, "tokenizer.json") as TokenizerFile;
  const encode = encoderOf(file, readJson(folder, "tokenizer_config.json"), limit);
  const session = await openSession(onnx, threads);
  const output = session.outputNames.includes("sentence_embedding") ? "sentence_embedding" : session.outputNames[0]!;
  return {
    isCrossEncoder: output === "logits",
    prefixes: { query: prompts.query, passage: prompts.document ?? prompts.passage },
    async run(text, pair) {
      const { ids, types } = encode(text, pair);
      const inputs: Record<string, number[]> = {
        input_ids: ids,
        position_ids: ids.map((_, position) => position),
        attention_mask: ids.map(() => 1),
        token_type_ids: config.type_vocab_size === 1 ? ids.map(() => 0) : types,
      };
      const feeds = Object.fromEntries(
        session.inputNames.map((name) => [
          name,
          name.startsWith("past_key_values") ? noPast(config) : tensorOf(inputs[name] ?? []),
        ]),
      );
      return pool((await session.run(feeds, [output]))[output]!, pooling);
    },
    release: () => session.release(),
  };
}
