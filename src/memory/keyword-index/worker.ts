import { parentPort } from "node:worker_threads";
import { STEPS } from "./analyse.ts";
import { buffersOf, packed } from "./bytes.ts";

parentPort!.on("message", ({ step, input }: { step: keyof typeof STEPS; input: never }) => {
  const output = STEPS[step](input);
  const segment = "segment" in output ? output.segment : output;
  segment.blocks = packed(segment.blocks);
  parentPort!.postMessage(output, buffersOf([segment]));
});
