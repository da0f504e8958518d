import ort from "onnxruntime-node";
import { HaimaError, messageOf } from "../../base/errors.ts";
import { type ModelFiles, readJson } from "./files.ts";
import { encoderOf, type TokenizerFile } from "./tokenizer.ts";

/** A loaded model. It reads one text at a time: padding wastes work, and 8-bit results would vary with the batch. */
export interface Encoder {
  /** The text's pooled vector or, from a cross-encoder, the pair's logits. */
  run(text: string, pair?: string): Promise<Float32Array>;
  readonly isCrossEncoder: boolean;
  release(): Promise<void>;
}

const MOST_TOKENS = 512;

function tensorOf(values: number[]): ort.Tensor {
  return new ort.Tensor("int64", BigInt64Array.from(values, BigInt), [1, values.length]);
}

function pool({ data, dims }: ort.Tensor, firstOnly: boolean): Float32Array {
  const states = data as Float32Array;
  const width = dims.at(-1)!;
  const sum = states.slice(0, width);
  if (!firstOnly) for (let i = width; i < states.length; i++) sum[i % width]! += states[i]!;
  return sum;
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
    const next = "Use an export of ONNX opset 20 or lower, or serve the model from an endpoint.";
    throw new HaimaError("PROVIDER_FAILED", `Could not load ${onnx}: ${messageOf(error)}`, next);
  }
}

export async function loadEncoder({ folder, onnx }: ModelFiles, threads: number): Promise<Encoder> {
  const config = readJson<{ max_position_embeddings: number; type_vocab_size: number }>(folder, "config.json");
  const { max_seq_length } = readJson<{ max_seq_length: number }>(folder, "sentence_bert_config.json");
  const pooling = readJson<{ pooling_mode_cls_token: boolean }>(folder, "1_Pooling/config.json");
  // Exports often leave out the pooling file; of the common families only BGE pools the first token.
  const firstOnly = pooling.pooling_mode_cls_token ?? /\bbge-/i.test(folder);
  const limit = Math.min(MOST_TOKENS, max_seq_length ?? MOST_TOKENS, config.max_position_embeddings ?? MOST_TOKENS);
  const file = readJson(folder, "tokenizer.json") as TokenizerFile;
  const encode = encoderOf(file, readJson(folder, "tokenizer_config.json"), limit);
  const session = await openSession(onnx, threads);
  const output = session.outputNames.includes("sentence_embedding") ? "sentence_embedding" : session.outputNames[0]!;
  return {
    isCrossEncoder: output === "logits",
    async run(text, pair) {
      const { ids, types } = encode(text, pair);
      const inputs: Record<string, number[]> = {
        input_ids: ids,
        attention_mask: ids.map(() => 1),
        token_type_ids: config.type_vocab_size === 1 ? ids.map(() => 0) : types,
      };
      const feeds = Object.fromEntries(session.inputNames.map((name) => [name, tensorOf(inputs[name] ?? [])]));
      return pool((await session.run(feeds, [output]))[output]!, firstOnly);
    },
    release: () => session.release(),
  };
}
