// Stands for the models that the guide's examples import. Each answers with its system prompt, and so shows what it was told.
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage } from "@langchain/core/messages";
import { mockModel } from "../interfaces/api/mock-model.ts";

export const model = mockModel(({ prompt, tools }) =>
  tools?.length && prompt.length === 1
    ? { tool: "remember", input: { text: prompt[0].content[0].text } }
    : `Told: ${prompt.filter(({ role }) => role === "system").map(({ content }) => content)}`,
);

class Echo extends BaseChatModel {
  _llmType() {
    return "echo";
  }
  bindTools = () => this;
  async _generate(messages) {
    const text = `Told: ${messages.filter(({ type }) => type === "system").map((message) => message.text)}`;
    return { generations: [{ text, message: new AIMessage(text) }] };
  }
}

export const chatModel = new Echo({});
