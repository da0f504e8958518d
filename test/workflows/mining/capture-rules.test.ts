import { expect, it } from "vitest";
import { loadConfig } from "../../../src/store/settings/load.ts";
import { underCaptureRules } from "../../../src/workflows/mining/under-capture-rules.ts";
import { haimaJson } from "../../support/processes.ts";
import { freshEnvironment } from "../../support/store.ts";

it("leaves out what is said in a pause that began after the reading did", async () => {
  const environment = freshEnvironment();
  const said = (text) => ({
    kind: "conversation",
    key: "claude-code:s1",
    messages: [{ speaker: "user", text, time: Date.now() }],
  });
  async function* records() {
    yield said("before");
    await haimaJson(environment, ["capture", "pause"]);
    yield said("during");
  }
  const kept = [];
  for await (const { messages = [] } of underCaptureRules(records(), await loadConfig(environment)))
    kept.push(...messages.map(({ text }) => text));
  expect(kept).toEqual(["before"]);
});
