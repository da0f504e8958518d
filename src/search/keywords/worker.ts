import { parentPort } from "node:worker_threads";
import { STEPS } from "./analyse.ts";

parentPort!.on("message", ({ step, input }: { step: keyof typeof STEPS; input: never }) => {
  parentPort!.postMessage(STEPS[step](input));
});
