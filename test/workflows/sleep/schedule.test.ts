import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folder, jsonLines } from "../../support/folders.ts";
import { DAY, HOUR, listener, MINUTE, START, world } from "./support.ts";

const DECISION = "We decided to keep the monolith.";

describe("the schedule", () => {
  it("distils after ten idle minutes, sleeps deeply after three quiet hours, and then rests", async () => {
    const { say, later, learnt } = await world();
    await say("a", DECISION);
    await say("a", "Noted.", { speaker: "assistant" });
    await later(9 * MINUTE);
    expect(await learnt()).toEqual([]);
    expect((await later(2 * MINUTE)).run).toMatchObject({ trigger: "idle", deep: false });
    expect(await learnt()).toEqual([DECISION]);
    expect((await later(2 * HOUR)).run).toBeNull();
    expect((await later(HOUR)).run).toMatchObject({ trigger: "quiet", deep: true });
    expect((await later(3 * DAY)).run).toBeNull();
  });

  it.each([
    ["nightly", { cron: "0 3 * * *" }, 10],
    ["overdue", { cron: "off", max_delay_hours: 14 }, 15],
  ])("runs %s, once, when one agent is always active", async (trigger, sleep, hour) => {
    const { say, later } = await world({ sleep, time_zone: "Asia/Taipei" });
    const deep = [];
    for (let at = 1; at <= 20; at++) {
      await later(HOUR - 2_000);
      await say("busy", `Step ${at}.`, { speaker: "assistant" });
      const { run } = await later(1_000);
      if (run?.deep) deep.push([run.trigger, at]);
    }
    expect(deep).toEqual([[trigger, hour]]);
  });

  it("makes up for many missed nights with one run", async () => {
    const { say, later } = await world({ sleep: { quiet_hours: 1_000 } });
    await say("a", DECISION);
    expect((await later(5 * DAY)).run).toMatchObject({ trigger: "nightly" });
    expect((await later(HOUR)).run?.deep).toBeFalsy();
  });

  it("does nothing by itself when it is off, and names a bad schedule", async () => {
    const off = await world({ sleep: { enabled: false } });
    await off.say("a", DECISION);
    expect((await off.later(DAY)).run).toBeNull();
    const { memory } = await world({ sleep: { cron: "99 3 * * *" } });
    await expect(memory.sleepStatus()).rejects.toMatchObject({ code: "INVALID_CONFIG" });
  });

  it("stops at its time limit, and the next run carries on", async () => {
    const { memory, say, clock, learnt } = await world();
    for (const part of ["ledger", "catalogue"]) await say(part, `We decided to shard the ${part}.`);
    const onProgress = ({ unit }) => {
      if (unit === "conversations") clock.time += 31 * MINUTE;
    };
    expect((await memory.sleep({}, { onProgress })).run).toMatchObject({ state: "timed_out", counts: { accepted: 1 } });
    expect((await memory.sleep()).run).toMatchObject({ state: "done", counts: { accepted: 1 } });
    expect(await learnt()).toHaveLength(2);
  });

  it("sends counts and no text to a webhook and to Telegram, and says when it could not", async () => {
    const [hook, telegram] = [await listener(() => 500), await listener()];
    const notify = { webhook: hook.url, telegram_url: telegram.url, telegram_token: "1:abc", telegram_chat: 42 };
    const { memory, say } = await world({ sleep: { notify } });
    await say("a", DECISION);
    const { run } = await memory.sleep();
    await memory.sleep();
    expect(hook.requests).toMatchObject([{ body: { run: run.id, counts: { accepted: 1 } } }]);
    expect(telegram.requests).toMatchObject([
      { path: "/bot1:abc/sendMessage", body: { chat_id: 42, text: expect.stringContaining("accepted 1") } },
    ]);
    expect(JSON.stringify([hook.requests, telegram.requests])).not.toContain("monolith");
    expect(run.skipped.join()).toContain("The webhook answered 500");
  });
});

describe("a conversation that falls silent in mid-turn", () => {
  async function silent() {
    const place = await world({ sleep: { cron: "off" } });
    const record = {
      type: "user",
      uuid: "u1",
      sessionId: "s1",
      timestamp: new Date(START).toISOString(),
      message: { role: "user", content: "Migrate everything." },
    };
    const path = join(folder({ "s1.jsonl": jsonLines(record) }), "s1.jsonl");
    await place.memory.ingest({ paths: [path] });
    await place.later(MINUTE);
    const states = async (...pauses) => {
      const seen = [];
      for (const pause of pauses) {
        const { run } = await place.later(pause);
        seen.push((await place.memory.sleepStatus()).conversations[0].state + (run?.deep ? ", deep sleep" : ""));
      }
      return seen;
    };
    return { ...place, path, states };
  }
  const ROUND = [10 * MINUTE, MINUTE, MINUTE];

  it("is stalled after two quiet rounds, and holds deep sleep back until then", async () => {
    const { states } = await silent();
    expect(await states(HOUR, 2 * HOUR, MINUTE, MINUTE)).toEqual(["running", "probing", "probing", "suspect"]);
    expect(await states(...ROUND)).toEqual(["probing", "probing", "stalled, deep sleep"]);
  });

  it("is a long task while its transcript grows", async () => {
    const { states, path } = await silent();
    await states(3 * HOUR);
    appendFileSync(path, "\n");
    expect(await states(MINUTE, 2 * HOUR)).toEqual(["running", "running"]);
  });

  it("has ended when its transcript is gone", async () => {
    const { states, path } = await silent();
    rmSync(path);
    expect(await states(3 * HOUR, MINUTE)).toEqual(["probing", "ended, deep sleep"]);
  });

  it("stays suspect while its host says that it is busy", async () => {
    const { states, memory } = await silent();
    expect(await memory.sleepActivity({ conversation: "claude-code:s1", busy: true })).toEqual({ known: true });
    expect((await states(3 * HOUR, MINUTE, MINUTE, ...ROUND)).at(-1)).toBe("suspect");
    await memory.sleepActivity({ conversation: "claude-code:s1", busy: false });
    expect(await states(MINUTE)).toEqual(["ended"]);
  });
});
