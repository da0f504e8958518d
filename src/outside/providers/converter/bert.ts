import { OnnxGraph } from "./onnx-graph.ts";
import { quantiseRows, type Weight, type Weights } from "./weights.ts";

export interface BertConfig {
  model_type: string;
  hidden_act?: string;
  position_embedding_type?: string;
  num_attention_heads: number;
  num_hidden_layers: number;
  max_position_embeddings: number;
  layer_norm_eps?: number;
  pad_token_id?: number;
}

// AVX2 processors add pairs of byte products in 16 bits, which weights of a full eight bits overflow.
const MATRIX_LIMIT = 63;
const TABLE_LIMIT = 127;

function stack(parts: Weight[]): Weight {
  const { data: first, shape } = parts[0]!;
  const data = new Float32Array(first.length * parts.length);
  for (const [i, part] of parts.entries()) data.set(part.data, i * first.length);
  return { data, shape: [shape[0]! * parts.length, ...shape.slice(1)] };
}

/**
 * Turns a BERT or RoBERTa checkpoint into an 8-bit ONNX model for one unpadded sequence. Most publishers
 * offer no quantised export, or one that is too new for a runtime that installs without a download.
 */
export function bertToOnnx(config: BertConfig, weights: Weights): Uint8Array {
  const graph = new OnnxGraph();
  const epsilon = { float: config.layer_norm_eps ?? 1e-12 };
  const floats = ({ data, shape }: Weight): string => graph.constant(data, shape);
  const parameter = (name: string): string => floats(weights.get(name));
  const whole = (value: number): string => graph.constant(BigInt64Array.of(BigInt(value)));

  function matrix(weight: Weight): { bytes: string; scales: string } {
    const [outputs, inputs] = weight.shape as [number, number];
    const { bytes, scales } = quantiseRows(weight, MATRIX_LIMIT);
    const transposed = bytes.map((_, i) => bytes[(i % outputs) * inputs + Math.floor(i / outputs)]!);
    return { bytes: graph.constant(transposed, [inputs, outputs]), scales: graph.constant(scales) };
  }

  function dense(input: string, name: string): string {
    const { bytes, scales } = matrix(weights.get(`${name}.weight`));
    return graph.fused("DynamicQuantizeMatMul", [input, bytes, scales, "", parameter(`${name}.bias`)]);
  }

  function normalised(sum: string, name: string): string {
    const affine = [parameter(`${name}.LayerNorm.weight`), parameter(`${name}.LayerNorm.bias`)];
    return graph.standard("LayerNormalization", [sum, ...affine], { epsilon });
  }

  function embeddings(): string {
    const ids = graph.input("input_ids");
    const table = weights.get("embeddings.word_embeddings.weight");
    const { bytes, scales } = quantiseRows(table, TABLE_LIMIT);
    const rows = graph.standard("Gather", [graph.constant(bytes, table.shape), ids]);
    const words = graph.standard("Mul", [
      graph.standard("Cast", [rows], { to: { int: 1 } }),
      graph.standard("Gather", [graph.constant(scales, [scales.length, 1]), ids]),
    ]);
    const first = whole(config.model_type === "bert" ? 0 : (config.pad_token_id ?? 1) + 1);
    const last = graph.standard("Add", [first, graph.standard("Shape", [ids], { start: { int: 1 } })]);
    const positions = graph.standard("Slice", [parameter("embeddings.position_embeddings.weight"), first, last]);
    const typeIds = graph.input("token_type_ids");
    const types = graph.standard("Gather", [parameter("embeddings.token_type_embeddings.weight"), typeIds]);
    return normalised(graph.standard("Sum", [words, positions, types]), "embeddings");
  }

  function attention(input: string, name: string): string {
    const joined = (part: string): Weight =>
      stack(["query", "key", "value"].map((role) => weights.get(`${name}.self.${role}.${part}`)));
    const { bytes, scales } = matrix(joined("weight"));
    const [values, scale, zero] = graph.quantise(input);
    const inputs = [values, bytes, floats(joined("bias")), scale, scales, "", zero];
    return graph.fused("QAttention", inputs, { num_heads: { int: config.num_attention_heads } });
  }

  function residual(input: string, branch: string, name: string): string {
    return normalised(graph.standard("Add", [input, dense(branch, `${name}.dense`)]), name);
  }

  function classified(states: string): string {
    const [pooler, head] = weights.has("classifier.weight")
      ? ["pooler.dense", "classifier"]
      : ["classifier.dense", "classifier.out_proj"];
    const exact = (input: string, name: string): string =>
      graph.standard("Gemm", [input, parameter(`${name}.weight`), parameter(`${name}.bias`)], { transB: { int: 1 } });
    const firstToken = graph.standard("Gather", [states, graph.constant(BigInt64Array.of(0n), [])], {
      axis: { int: 1 },
    });
    return exact(graph.standard("Tanh", [exact(firstToken, pooler)]), head);
  }

  let states = embeddings();
  for (let i = 0; i < config.num_hidden_layers; i++) {
    const layer = `encoder.layer.${i}`;
    states = residual(states, attention(states, `${layer}.attention`), `${layer}.attention.output`);
    states = residual(states, graph.fused("Gelu", [dense(states, `${layer}.intermediate.dense`)]), `${layer}.output`);
  }
  if (weights.has("classifier.weight") || weights.has("classifier.dense.weight"))
    graph.output("logits", classified(states));
  else graph.output("last_hidden_state", states);
  return graph.finish();
}
