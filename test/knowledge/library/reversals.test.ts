import fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, it } from "vitest";
import { LEGS } from "../../support/legs.ts";
import { world } from "../../workflows/sleep/support.ts";

const NAMES = [
  ["MySQL", "Postgres", "SQLite"],
  ["Jest", "Mocha", "Vitest"],
  ["Quillo", "Brantix", "Zephra"],
];
const LANGUAGES = [
  {
    purposes: ["invoices", "the mobile app"],
    first: ["We decided to use NEW for AIM.", "Always use NEW for AIM.", "let's go with NEW for AIM"],
    later: [
      "We switched from OLD to NEW for AIM.",
      "no, use NEW for AIM instead of OLD",
      "From now on use NEW for AIM.",
      "Don't use OLD for AIM anymore, use NEW.",
    ],
  },
  {
    purposes: ["订单服务", "報表"],
    first: ["我们决定AIM使用 NEW。", "以后AIM一律用 NEW。"],
    later: ["我们决定把AIM从 OLD 换成 NEW。", "AIM不要用 OLD 了，改用 NEW。", "以後AIM改用 NEW。"],
  },
];

const history = fc.constantFrom(...LANGUAGES).chain(({ purposes, first, later }) =>
  fc.record({
    names: fc.constantFrom(...NAMES).chain((names) => fc.shuffledSubarray(names, { minLength: 3 })),
    aim: fc.constantFrom(...purposes),
    forms: fc.tuple(fc.constantFrom(...first), fc.constantFrom(...later), fc.constantFrom(...later)),
    goesBack: fc.boolean(),
    order: fc.shuffledSubarray([0, 1, 2], { minLength: 3 }),
  }),
);

describe("reversals", () => {
  it("leave only the last decision in wake-up, in whatever order they are read", async () => {
    const { memory, say } = await world();
    let projects = 0;
    const holds = async ({ names: [a, b, c], aim, forms, goesBack, order }) => {
      const project = `p${++projects}`;
      const names = [a, b, goesBack ? a : c];
      const texts = forms.map((form, at) =>
        form
          .replace("OLD", names[at - 1])
          .replace("NEW", names[at])
          .replace("AIM", aim),
      );
      for (const at of order) {
        await say(`chat ${at}`, texts[at], { project, time: `2026-01-0${at + 1}` });
        await memory.sleep();
      }
      const lines = (await memory.wakeUp({ project })).lines.filter(({ text }) => text.startsWith(">"));
      expect(lines.filter(({ layer }) => layer === "library")).toMatchObject([
        { text: expect.stringMatching(new RegExp(`^> (?!Unsettled).*${names[2]}.*2026-01-03]$`)) },
      ]);
      for (const { text } of lines.filter(({ layer }) => layer !== "library")) expect(text).toContain(names[2]);
    };
    await fc.assert(fc.asyncProperty(history, holds), { seed: 18, numRuns: 24, endOnFailure: true });
  });

  it.each([
    ["We decided to use Kafka for events.", "We decided not to switch from Kafka to Pulsar."],
    ["我们决定用 Nginx 做网关。", "我们决定不从 Nginx 换成 Caddy。"],
    ["我們決定用 Vue 寫前端。", "我們沒有從 Vue 換成 React，還是用 Vue。"],
  ])("leave %j standing when a switch is not made", async (earlier, later) => {
    const { memory, say, learnt } = await world();
    await say("a", earlier);
    await say("b", later);
    await memory.sleep();
    expect(await learnt()).toContain(earlier);
  });

  it.each([
    ["We decided to deploy on Heroku.", "We moved off Heroku. We deploy on Fly.io now."],
    ["We decided to use Redis for the cache.", "Let's drop Redis for the cache and go with Memcached."],
    ["We decided to use Terraform for infrastructure.", "We replaced Terraform with Pulumi."],
    ["Always squash commits before merging.", "Stop squashing commits, keep the full history from now on."],
    ["Always run the linter before you commit.", "You don't need to run the linter before committing any more."],
    ["Always write commit messages in English.", "From now on, write commit messages in German."],
    ["Always release on Tuesdays.", "From now on release on Thursdays."],
    ["縮排一律用 Tab。", "以後縮排一律用空格。"],
    ["データベースは MySQL を使うことにしました。", "データベースを MySQL から PostgreSQL に変更しました。"],
    ["テストには Jest を使うことにしました。", "Jest はやめて Vitest に切り替えました。"],
    ["インデントは常にタブを使ってください。", "インデントは常にスペースを使ってください。"],
    ["데이터베이스는 MySQL을 사용하기로 했습니다.", "데이터베이스를 MySQL에서 PostgreSQL로 바꿨습니다."],
  ])("retire %j at %j", async (earlier, later) => {
    const { memory, say, learnt } = await world();
    await say("a", earlier);
    await memory.sleep();
    expect(await learnt()).toEqual([earlier]);
    await say("b", later);
    await memory.sleep();
    expect(await learnt()).not.toContain(earlier);
  });

  it.each([
    "Replace Redis with a map in the unit tests.",
    "Drop the Redis keys of the test user.",
    "Should we drop Redis?",
    "For now, replace Redis with Memcached.",
    "My old boss used to say: always use Memcached. That was bad advice.",
  ])("leave a decision standing, and add nothing, at %j", async (later) => {
    const { memory, say, learnt } = await world();
    await say("a", "We decided to use Redis.");
    await say("b", later);
    await memory.sleep();
    expect(await learnt()).toEqual(["We decided to use Redis."]);
  });

  it("retire several lines at once, and a change of mind within one message", async () => {
    const { memory, say, learnt } = await world();
    await say("a", "Always use Redis for sessions.\nWe decided to use Redis for rate limits.");
    await say("b", "We decided to use Jest. Actually, use Vitest instead.");
    await say("c", "We no longer use Redis.");
    await memory.sleep();
    expect(await learnt()).toEqual(["Actually, use Vitest instead.", "We no longer use Redis."]);
  });
});

describe.each(LEGS)("review on $name", (leg) => {
  const injected = async (memory) =>
    (await memory.wakeUp()).lines.flatMap(({ layer, text }) => (layer === "library" ? text : [])).join("\n");

  it("holds what is unsure beside its source, until it is edited or said in another conversation", async () => {
    const { memory, say } = await world({}, leg);
    await say("a", "I added the handlers.", { speaker: "assistant" });
    const source = await say("a", "handlers should return typed errors");
    await say("a", "logs should go to stderr");
    await memory.sleep();
    expect(await injected(memory)).not.toMatch(/typed|stderr/);
    await say("b", "Logs should go to stderr!");
    await memory.sleep();
    expect(await injected(memory)).toContain("stderr");

    const { items } = await memory.libraryReview();
    expect(items).toMatchObject([{ reason: "unsure", source: { id: source, before: "I added the handlers." } }]);
    const edit = (text) => memory.reviewEntry({ id: items[0].id, action: "edit", text });
    await expect(edit("word ".repeat(200))).rejects.toMatchObject({ code: "INVALID_INPUT" });
    const { batch } = await edit("HTTP handlers return typed errors.");
    expect([await injected(memory), (await memory.libraryReview()).total]).toEqual([
      expect.stringContaining("HTTP handlers"),
      0,
    ]);
    await memory.undo({ batch });
    expect([await injected(memory), (await memory.libraryReview()).total]).toEqual([
      expect.not.stringContaining("typed"),
      1,
    ]);
  });

  it("shows a conflict that time cannot settle as one, until a person keeps a side", async () => {
    const { memory, say, learnt } = await world({}, leg);
    await say("a", "We decided to use MySQL.", { time: "2026-01-05" });
    await say("b", "We decided to use Postgres.", { time: "2026-01-05" });
    await memory.sleep();
    expect((await injected(memory)).match(/Unsettled.*conflicts with/g)).toHaveLength(2);
    const [conflict] = (await memory.libraryReview()).items;
    expect(conflict).toMatchObject({ reason: "conflict", rivals: [{ text: "We decided to use MySQL." }] });
    await memory.reviewEntry({ id: conflict.rivals[0].id, action: "approve" });
    expect(await learnt()).toEqual(["We decided to use MySQL."]);
    expect(await injected(memory)).not.toMatch(/Unsettled|Postgres/);
  });

  it("tells an agent which line its note may contradict, and lets it retire that for as long as the note stands", async () => {
    const { memory, say, learnt } = await world({}, leg);
    await say("a", "Always use npm to install packages.");
    await memory.sleep();
    const text = "We switched to pnpm, because installs were slow.";
    const { id, contradicts } = await memory.remember({ text });
    expect(contradicts).toMatchObject([{ text: "Always use npm to install packages." }]);
    expect((await memory.remember({ text, supersedes: [contradicts[0].id] })).id).toBe(id);
    expect(await learnt()).toEqual([]);
    await memory.forget({ id: [id] });
    expect(await learnt()).toHaveLength(1);
  });
});

describe("wake-up", () => {
  it("spends at most a fifth on its frame, and dates every line", async () => {
    const { memory, say } = await world();
    for (const part of "ledger catalogue basket invoices search mailer gateway reports".split(" "))
      await say(part, `We decided that the ${part} keeps its own schema and talks to the rest through events.`);
    await memory.sleep();
    for (const budget of [170, 400, 1_200]) {
      const { text, lines } = await memory.wakeUp({ budget });
      const content = lines.filter((line) => line.text.startsWith(">")).map((line) => line.text);
      for (const line of content) expect(line).toContain("2026-03-02");
      expect(countTokens(content.join("\n").replace(/m[a-z\d]{15} /g, ""))).toBeGreaterThan(0.8 * countTokens(text));
    }
  });
});
