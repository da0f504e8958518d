import { generateText, stepCountIs, streamText, wrapLanguageModel } from "ai";
import { describe, expect, it } from "vitest";
import { memoryMiddleware, memoryTools } from "../../../src/ai-sdk.ts";
import { sqliteLeg } from "../../support/legs.ts";
import { texts } from "../../support/store.ts";
import { mockModel } from "./mock-model.ts";

const PATIENT = { timeoutMs: 300_000 };
const systemOf = ({ prompt }) => prompt.flatMap(({ role, content }) => (role === "system" ? content : []));

const ask = {
  generateText: async (options) => (await generateText(options)).text,
  streamText: (options) => streamText(options).text,
};

describe.each(Object.keys(ask))("memoryMiddleware with %s", (call) => {
  it("recalls an earlier chat, stores the turn, and never what it injected", async () => {
    const memory = await (await sqliteLeg.create()).open();
    const chat = async (prompt, reply) => {
      const mock = mockModel(reply);
      const model = wrapLanguageModel({ model: mock, middleware: memoryMiddleware(memory, PATIENT) });
      expect(await ask[call]({ model, system: "Be brief.", prompt })).toBe(reply);
      return systemOf(mock.calls[0]);
    };
    expect(await chat("I am allergic to peanuts, so never suggest satay.", "I will leave out satay.")).toEqual([
      "Be brief.",
    ]);
    const [own, recalled] = await chat("Which food am I allergic to?", "You told me already.");
    expect([own, recalled]).toEqual(["Be brief.", expect.stringContaining("allergic to peanuts")]);
    expect((await memory.listMemories()).memories.map(({ text }) => text).sort()).toEqual([
      "I am allergic to peanuts, so never suggest satay.",
      "I will leave out satay.",
      "Which food am I allergic to?",
      "You told me already.",
    ]);
  });

  it("answers although the memory fails or hangs", async () => {
    const away = await (await sqliteLeg.create()).open({ url: "http://127.0.0.1:1", token: "t", url_retry_seconds: 0 });
    const hung = { recall: () => new Promise(() => {}), addMessages: () => new Promise(() => {}) };
    for (const memory of [away, hung]) {
      const errors = [];
      const middleware = memoryMiddleware(memory, { timeoutMs: 50, onError: (error) => errors.push(error) });
      expect(
        await ask[call]({ model: wrapLanguageModel({ model: mockModel("Hi"), middleware }), prompt: "Hello" }),
      ).toBe("Hi");
      expect(errors).toHaveLength(2);
    }
  });
});

describe("memoryTools", () => {
  it("lets a model remember and search, and no more than it was offered", async () => {
    const memory = await (await sqliteLeg.create()).open();
    const { id } = await memory.remember({ text: "The old gate code is 1188" });
    const model = mockModel(
      { tool: "remember", input: { text: "Deliveries go to the side door" } },
      { tool: "forget", input: { id: [id], purge: true, yes: true } },
      { tool: "search", input: { query: "where do deliveries go" } },
      "To the side door.",
    );
    const tools = memoryTools(memory);
    const { steps } = await generateText({ model, tools, stopWhen: stepCountIs(4), prompt: "Go" });
    expect(Object.keys(tools)).toEqual(["search", "get", "remember", "forget"]);
    expect(steps[2].toolResults[0].output.results[0].text).toBe("Deliveries go to the side door");
    await memory.revise({ id, recover: true });
    expect(await texts(memory, "gate code")).toEqual(["The old gate code is 1188"]);
  });
});
