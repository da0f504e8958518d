import { simulateReadableStream } from "ai";
import * as mocks from "ai/test";

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };

/** The AI SDK's own mock, of its newest kind. It gives each reply in turn, and the last again: a text, `{ tool, input }`, or a function that makes one. */
export function mockModel(...replies) {
  const calls = [];
  const next = (call) => {
    const reply = replies[Math.min(calls.push(call), replies.length) - 1];
    return typeof reply === "function" ? reply(call) : reply;
  };
  const Mock = mocks.MockLanguageModelV4 ?? mocks.MockLanguageModelV3;
  const model = new Mock({
    async doGenerate(call) {
      const reply = next(call);
      const part = reply.tool
        ? { type: "tool-call", toolCallId: `${calls.length}`, toolName: reply.tool, input: JSON.stringify(reply.input) }
        : { type: "text", text: reply };
      return { content: [part], finishReason: { unified: reply.tool ? "tool-calls" : "stop" }, usage, warnings: [] };
    },
    async doStream(call) {
      const deltas = [...next(call)].map((delta) => ({ type: "text-delta", id: "t", delta }));
      const finish = { type: "finish", finishReason: { unified: "stop" }, usage };
      const chunks = [{ type: "text-start", id: "t" }, ...deltas, { type: "text-end", id: "t" }, finish];
      return { stream: simulateReadableStream({ chunks, initialDelayInMs: null, chunkDelayInMs: null }) };
    },
  });
  return Object.assign(model, { calls });
}
