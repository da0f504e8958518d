import { describe, expect, it } from "vitest";
import { machine } from "../../support/machine.ts";
import { haima } from "../../support/processes.ts";

const RULE = "Never edit the generated client by hand.";

describe("reading in a host's history", () => {
  it.each([
    ["mine", "--source", "claude-code"],
    ["setup", "claude-code", "--yes", "--backfill"],
  ])("ends `%s` with the rules that it taught, and counts what is held apart", async (...command) => {
    const { env, transcript } = machine();
    transcript("s1", [RULE]);
    transcript("s2", ["handlers should return typed errors"]);
    const { stdout } = await haima(env, command);
    expect(stdout).toMatch(/will be told: 1\. For example:\n.*Never edit the generated client/);
    expect(stdout).toContain("Held as unsure: 1 line.");
    expect(stdout).not.toContain("typed errors");
  });

  it("spends no model's tokens on that", async () => {
    const { transcript, json } = machine();
    transcript("s1", [RULE]);
    await json("config", "llm.command", `"${process.execPath}" --version`);
    const { learnt } = await json("mine", "--source", "claude-code");
    expect(learnt[0]).toContain("`haima sleep` reads this history");
  });
});
