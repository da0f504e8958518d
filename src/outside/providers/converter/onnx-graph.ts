import { PbfWriter } from "pbf";

const ELEMENT_TYPES = { float: 1, int8: 3, int64: 7 } as const;
const ATTRIBUTE_TYPES = { float: 1, int: 2 } as const;
const IR_VERSION = 8;
const OPSET = 17;
const RUNTIME_DOMAIN = "com.microsoft";

type ElementType = keyof typeof ELEMENT_TYPES;
type Attributes = Record<string, { int: number } | { float: number }>;
type Data = Float32Array | Int8Array | BigInt64Array;

function message(write: (pbf: PbfWriter) => void): Uint8Array {
  const pbf = new PbfWriter();
  write(pbf);
  return pbf.finish();
}

function elementTypeOf(data: Data): ElementType {
  if (data instanceof Float32Array) return "float";
  return data instanceof Int8Array ? "int8" : "int64";
}

/** Writes an ONNX model. The field numbers are those of onnx.proto. */
export class OnnxGraph {
  readonly #graph = new PbfWriter();
  #values = 0;

  /** A batch of one sequence of any length. */
  input(name: string): string {
    this.#declare(11, name, "int64");
    return name;
  }

  output(name: string, value: string): void {
    this.#node("", "Identity", [value], [name], {});
    this.#declare(12, name, "float");
  }

  constant(data: Data, dimensions: number[] = [data.length]): string {
    const name = this.#name();
    const tensor = message((pbf) => {
      for (const size of dimensions) pbf.writeVarintField(1, size);
      pbf.writeVarintField(2, ELEMENT_TYPES[elementTypeOf(data)]);
      pbf.writeStringField(8, name);
      pbf.writeBytesField(9, new Uint8Array(data.buffer, data.byteOffset, data.byteLength));
    });
    this.#graph.writeBytesField(5, tensor);
    return name;
  }

  standard(operator: string, inputs: string[], attributes: Attributes = {}): string {
    return this.#node("", operator, inputs, [this.#name()], attributes)[0]!;
  }

  /** One of ONNX Runtime's own fused operators. */
  fused(operator: string, inputs: string[], attributes: Attributes = {}): string {
    return this.#node(RUNTIME_DOMAIN, operator, inputs, [this.#name()], attributes)[0]!;
  }

  /** Returns the bytes, their scale and their zero point. */
  quantise(value: string): [string, string, string] {
    const outputs: [string, string, string] = [this.#name(), this.#name(), this.#name()];
    this.#node("", "DynamicQuantizeLinear", [value], outputs, {});
    return outputs;
  }

  finish(): Uint8Array {
    this.#graph.writeStringField(2, "encoder");
    return message((pbf) => {
      pbf.writeVarintField(1, IR_VERSION);
      for (const [domain, version] of Object.entries({ "": OPSET, [RUNTIME_DOMAIN]: 1 })) {
        const opset = message((field) => {
          field.writeStringField(1, domain);
          field.writeVarintField(2, version);
        });
        pbf.writeBytesField(8, opset);
      }
      pbf.writeBytesField(7, this.#graph.finish());
    });
  }

  #name(): string {
    return `v${this.#values++}`;
  }

  #declare(field: number, name: string, type: ElementType): void {
    const tensorType = message((pbf) => pbf.writeVarintField(1, ELEMENT_TYPES[type]));
    const valueType = message((pbf) => pbf.writeBytesField(1, tensorType));
    const value = message((pbf) => {
      pbf.writeStringField(1, name);
      pbf.writeBytesField(2, valueType);
    });
    this.#graph.writeBytesField(field, value);
  }

  #node(domain: string, operator: string, inputs: string[], outputs: string[], attributes: Attributes): string[] {
    const node = message((pbf) => {
      for (const input of inputs) pbf.writeStringField(1, input);
      for (const output of outputs) pbf.writeStringField(2, output);
      pbf.writeStringField(4, operator);
      for (const [name, value] of Object.entries(attributes)) {
        const attribute = message((field) => {
          field.writeStringField(1, name);
          if ("int" in value) field.writeVarintField(3, value.int);
          else field.writeFloatField(2, value.float);
          field.writeVarintField(20, ATTRIBUTE_TYPES["int" in value ? "int" : "float"]);
        });
        pbf.writeBytesField(5, attribute);
      }
      pbf.writeStringField(7, domain);
    });
    this.#graph.writeBytesField(1, node);
    return outputs;
  }
}
