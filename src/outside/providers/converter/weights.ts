import { HaimaError } from "../../../base/errors.ts";
import { say } from "../../../base/locale/say.ts";

export interface Weight {
  data: Float32Array;
  shape: number[];
}

interface Entry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

function fromHalf(bits: number): number {
  const exponent = (bits >> 10) & 0x1f;
  const fraction = (bits & 0x3ff) / 1024;
  return (bits & 0x8000 ? -1 : 1) * (exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15));
}

function toFloats(dtype: string, bytes: ArrayBufferLike): Float32Array | undefined {
  if (dtype === "F32") return new Float32Array(bytes);
  if (dtype === "F16") return new Float32Array(new Uint16Array(bytes)).map(fromHalf);
  if (dtype !== "BF16") return undefined;
  const words = new Uint32Array(new Uint16Array(bytes));
  for (let i = 0; i < words.length; i++) words[i]! <<= 16;
  return new Float32Array(words.buffer);
}

/** The tensors of a safetensors file, named without their architecture's prefix. */
export class Weights {
  readonly #file: Buffer;
  readonly #start: number;
  readonly #entries: Map<string, Entry>;

  constructor(file: Buffer) {
    this.#file = file;
    this.#start = 8 + Number(file.readBigUInt64LE(0));
    const header = JSON.parse(file.toString("utf8", 8, this.#start)) as Record<string, Entry>;
    this.#entries = new Map(Object.entries(header).map(([name, entry]) => [name.replace(/^(ro)?berta?\./, ""), entry]));
  }

  has(name: string): boolean {
    return this.#entries.has(name);
  }

  get(name: string): Weight {
    const entry = this.#entries.get(name);
    const [from, to] = (entry?.data_offsets ?? [0, 0]).map((offset) => this.#file.byteOffset + this.#start + offset);
    const data = entry && toFloats(entry.dtype, this.#file.buffer.slice(from, to));
    if (!entry || data?.length !== entry.shape.reduce((size, side) => size * side, 1)) {
      throw new HaimaError(
        "FILE_CORRUPT",
        say`model.safetensors holds no whole floating-point tensor ${name}.`,
        "Download the model again, or use one that has an ONNX file.",
      );
    }
    return { data, shape: entry.shape };
  }
}

/** Whole numbers from -limit to limit, with one scale for each row. */
export function quantiseRows({ data, shape }: Weight, limit: number): { bytes: Int8Array; scales: Float32Array } {
  const [rows, width] = shape as [number, number];
  const bytes = new Int8Array(data.length);
  const scales = new Float32Array(rows);
  for (let row = 0; row < rows; row++) {
    const end = (row + 1) * width;
    let largest = 1e-12;
    for (let i = row * width; i < end; i++) largest = Math.max(largest, Math.abs(data[i]!));
    scales[row] = largest / limit;
    for (let i = row * width; i < end; i++) bytes[i] = Math.round((data[i]! * limit) / largest);
  }
  return { bytes, scales };
}
