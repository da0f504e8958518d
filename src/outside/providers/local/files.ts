import { createHash } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { HaimaError } from "../../../base/errors.ts";
import { say } from "../../../base/locale/say.ts";
import type { BertConfig } from "../converter/bert.ts";
import type { Fetch } from "../network.ts";
import type { OnDownload } from "../types.ts";
import { download } from "./download.ts";

export interface Hub {
  directory: string;
  url: string;
  fetch: Fetch;
  signal: AbortSignal;
}

export interface ModelFiles {
  folder: string;
  onnx: string;
}

const CHECKPOINT = "model.safetensors";
const CONVERTED = "converted-1.onnx";
const EXPORTS = ["onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx"];
const REQUIRED = ["config.json", "tokenizer.json"];
const OPTIONAL = [
  "tokenizer_config.json",
  "modules.json",
  "sentence_bert_config.json",
  "1_Pooling/config.json",
  "config_sentence_transformers.json",
];
const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/;

export function readJson<Content>(folder: string, name: string): Partial<Content> {
  const path = join(folder, name);
  return existsSync(path) ? (JSON.parse(readFileSync(path, "utf8")) as Content) : {};
}

function unusable(cause: string): HaimaError {
  const next = say(
    "Name a Hugging Face model (owner/name) or a folder that has tokenizer.json and an ONNX file or BERT weights.",
  );
  return new HaimaError("PROVIDER_MISSING", cause, next);
}

function isBert({ model_type, hidden_act = "gelu", position_embedding_type = "absolute" }: BertConfig): boolean {
  return /^(bert|(xlm-)?roberta)$/.test(model_type) && hidden_act === "gelu" && position_embedding_type === "absolute";
}

async function convert(folder: string, onnx: string): Promise<void> {
  const converter = await import("../converter/convert.ts");
  await converter.convert(readJson(folder, "config.json") as BertConfig, join(folder, CHECKPOINT), onnx);
}

/** The file with the model's weights, for which `has` is asked about each name in order of preference. */
async function weightsOf(model: string, folder: string, has: (name: string) => Promise<boolean>): Promise<string> {
  for (const name of REQUIRED)
    if (!(await has(name))) throw unusable(say`The model ${model} was not found, or has no ${name}.`);
  for (const name of OPTIONAL) await has(name);
  if (JSON.stringify(readJson(folder, "modules.json")).includes("models.Dense")) {
    throw unusable(say`The model ${model} has a dense layer after its pooling, which only an endpoint can run.`);
  }
  const convertible = isBert(readJson(folder, "config.json") as BertConfig);
  for (const name of convertible ? [CHECKPOINT, ...EXPORTS] : EXPORTS) if (await has(name)) return name;
  throw unusable(say`The model ${model} has neither an ONNX file nor BERT weights.`);
}

async function fromFolder(model: string, folder: string, hub: Hub): Promise<ModelFiles> {
  const name = await weightsOf(model, folder, async (file) => existsSync(join(folder, file)));
  if (name !== CHECKPOINT) return { folder, onnx: join(folder, name) };
  const { size, mtimeMs } = statSync(join(folder, name));
  const key = createHash("sha256").update(`${folder} ${size} ${mtimeMs}`).digest("hex").slice(0, 16);
  const onnx = join(hub.directory, `folder-${key}`, CONVERTED);
  if (!existsSync(onnx)) await convert(folder, onnx);
  return { folder, onnx };
}

async function fromHub(model: string, hub: Hub, onDownload?: OnDownload): Promise<ModelFiles> {
  const folder = join(hub.directory, model.replace("/", "--"));
  // The weights come last, so with them in place nothing is asked of the network.
  const ready = [CONVERTED, ...EXPORTS].map((name) => join(folder, name)).find(existsSync);
  if (ready) return { folder, onnx: ready };
  const name = await weightsOf(model, folder, (file) =>
    download({
      url: new URL(`${hub.url.replace(/\/+$/, "")}/${model}/resolve/main/${file}`),
      path: join(folder, file),
      fetch: hub.fetch,
      signal: hub.signal,
      onBytes: (bytes, total) => onDownload?.(file, bytes, total),
    }),
  );
  if (name !== CHECKPOINT) return { folder, onnx: join(folder, name) };
  const onnx = join(folder, CONVERTED);
  try {
    await convert(folder, onnx);
  } catch (error) {
    // Another process may have converted the checkpoint and removed it.
    if (!existsSync(onnx)) throw error;
  } finally {
    await rm(join(folder, CHECKPOINT), { force: true });
  }
  return { folder, onnx };
}

/** Finds a model by folder or Hugging Face name, downloading and converting it the first time. */
export function modelFiles(model: string, hub: Hub, onDownload?: OnDownload): Promise<ModelFiles> {
  const folder = resolve(model.replace(/^~(?=[/\\])/, homedir()));
  if (existsSync(folder)) return fromFolder(model, folder, hub);
  if (HUB_NAME.test(model)) return fromHub(model, hub, onDownload);
  return Promise.reject(
    unusable(say`The model ${model} is neither a folder nor a Hugging Face name; an endpoint's model needs its url.`),
  );
}
