// This release of the runtime ships no types of its own.
declare module "onnxruntime-node" {
  export * from "onnxruntime-common";
}
