import { describe, expect, it, onTestFinished } from "vitest";
import { machine } from "../../support/machine.ts";
import { mockModel } from "../../support/mock-model.ts";
import { haimaJson } from "../../support/processes.ts";
import { filesIn } from "../../workflows/sleep/support.ts";

const CLAUDE = process.env.HAIMA_TEST_CLAUDE;
const SAID = "keep the otters out of the billing service";
const ENTRY = { page: "memory", tag: "decision", topic: "otters", gist: SAID, text: SAID, source: 1, quote: SAID };

describe("setup --sleep-model", () => {
  it("is not turned on by --yes, says what it costs, and goes with its host", async () => {
    const user = machine({ "bin/claude": "" });
    const env = { ...user.env, PATH: `${user.path("bin")}:${user.env.PATH}` };
    const setup = (...flags) => haimaJson(env, ["setup", "claude-code", "--yes", ...flags]);
    const host = async () => (await haimaJson(env, ["sleep", "status"])).model;
    expect((await setup()).notes.join()).toContain("--sleep-model");
    expect(await host()).toBeNull();
    expect((await setup("--sleep-model")).notes.join()).toContain("200,000");
    expect(await host()).toBe("claude-code");
    await setup("--remove");
    expect(await host()).toBeNull();
  });
});

describe.runIf(CLAUDE)("sleep through the real Claude Code", () => {
  it("has no tools and no hooks, and leaves no conversation behind", async () => {
    const model = await mockModel(() => JSON.stringify({ entries: [ENTRY] }));
    onTestFinished(model.close);
    const user = machine({ ".haima/identity.txt": "I keep the lighthouse" });
    user.link("bin/claude", CLAUDE);
    const env = {
      ...user.env,
      ...model.env,
      PATH: `${user.path("bin")}:${user.env.PATH}`,
      ANTHROPIC_BASE_URL: model.url,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    };
    await haimaJson(env, ["setup", "claude-code", "--yes", "--sleep-model"]);
    await user.json("remember", `Please always ${SAID}`, "--speaker", "user", "--chat", "a");
    expect((await haimaJson(env, ["sleep"])).run.skipped.join()).toMatch(/claude-code failed: .*log/i);

    const { changes } = await haimaJson({ ...env, ANTHROPIC_API_KEY: "dummy" }, ["sleep"]);
    expect(changes).toMatchObject([{ text: SAID }]);
    expect(model.requests).toHaveLength(1);
    expect(model.requests[0].tools ?? []).toEqual([]);
    expect(JSON.stringify(model.requests)).not.toContain("lighthouse");
    expect(Object.values(filesIn(user.path(".claude"))).join()).not.toContain("otters");
    expect([user.spool(), await user.count()]).toEqual([[], 1]);
  });
});
