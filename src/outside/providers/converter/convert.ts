import { mkdir, readFile } from "node:fs/promises";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { type BertConfig, bertToOnnx } from "./bert.ts";
import { Weights } from "./weights.ts";

/** The last step of a download, and this folder's only entry: it writes a BERT checkpoint as 8-bit ONNX. */
export async function convert(config: BertConfig, checkpoint: string, onnx: string): Promise<void> {
  const graph = bertToOnnx(config, new Weights(await readFile(checkpoint)));
  await mkdir(dirname(onnx), { recursive: true });
  await writeFileAtomic(onnx, Buffer.from(graph.buffer, graph.byteOffset, graph.length));
}
