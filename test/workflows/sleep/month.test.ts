import { describe, expect, it } from "vitest";
import { DAY, entryFor, factsOf, filesIn, HOUR, MINUTE, START, scriptedModel, world } from "./support.ts";

const CAPS = { "PRINCIPLES.md": 1_000, "MEMORY.md": 3_000, "USER.md": 2_000, "AGENT.md": 2_000 };
const AGENTS = [
  { agent: "ada", project: "north", mark: "NORTHMARK" },
  { agent: "bo", project: "north", mark: "NORTHMARK" },
  { agent: "cy", project: "south", mark: "SOUTHMARK", chinese: true },
  { agent: "di", project: "south", mark: "SOUTHMARK", chinese: true },
  { agent: "eve", project: "sealed", mark: "SEALEDMARK" },
];
const OWNERS = ["Mei", "Ravi", "Olga", "Tomas"];

function linesFor({ agent, mark, chinese }, day) {
  const owner = OWNERS[Math.floor(day / 8)];
  const item = `${agent}${day}`;
  return chinese
    ? [
        `記住：${mark} 的 ${item} 匯入之前要先預熱快取，否則第一批資料會逾時，而且重試也沒有用。`,
        `我比較喜歡把 ${item} 的報表放在最前面。`,
        `以後 ${mark} 的 ${item} 一律先備份再遷移。`,
        `記住：${mark} 現在由 ${owner} 負責。`,
      ]
    : [
        `Remember that ${mark} job ${item} needs a warm cache before it starts, or its first batch times out and no retry helps.`,
        `I prefer the ${agent === "eve" ? mark : "weekly"} report ${item} at the top.`,
        `From now on back up ${mark} ${item} before migrating.`,
        `Remember that ${mark} is now owned by ${owner}.`,
      ];
}

/** It takes everything, and calls whatever it can general, so that the caps and the gate have work to do. */
function greedy({ messages, library, traces }) {
  if (traces) {
    const cited = traces.filter(({ tag }) => tag === "lesson").slice(-4);
    const drawn = cited
      .slice(-1)
      .map((trace) => entryFor(trace, { page: "principles", tag: "principle", traces: cited.map(({ n }) => n) }));
    return { entries: drawn };
  }
  const [lesson, preference, habit, ownership] = messages;
  const [subject, object] = ownership.text.match(/[A-Z]+MARK|Mei|Ravi|Olga|Tomas/g);
  const outdated = library.find(({ text }) => /owned by|負責/.test(text) && text !== ownership.text);
  return {
    entries: [
      entryFor(lesson, { topic: /[a-z]+\d+/.exec(lesson.text)[0] }),
      entryFor(preference, { page: "user", tag: "preference", route: "general" }),
      entryFor(habit, { page: "agent", tag: "habit" }),
      entryFor(ownership, { tag: "decision", route: "general", replaces: outdated?.n }),
    ],
    facts: [{ subject, predicate: "owner", object, source: ownership.n }],
  };
}

describe("a month of five agents", () => {
  it("keeps every cap, ends with the changed facts current, and leaks nothing", async () => {
    const { llm, calls } = await scriptedModel(greedy);
    const { store, memory, clock, say, later, page, entries } = await world({ llm });
    await memory.remember({ text: "Sealed.", project: "sealed", kind: "diary" });
    await memory.isolateProject({ project: "sealed" });
    const team = [];
    for (const one of AGENTS) team.push({ ...one, by: await store.open({ agent: one.agent, project: one.project }) });

    let fullest = 0;
    for (let day = 0; day < 30; day++) {
      clock.time = START + day * DAY;
      for (const { by, ...one } of team) {
        for (const text of linesFor(one, day)) await say(`${one.agent} ${day}`, text, { by });
        await say(`${one.agent} ${day}`, "Done.", { by, speaker: "assistant" });
        if (day % 10 === 0)
          await say("aside", `Remember that PRIVATEMARK is owned by ${one.agent}.`, { by, private: true });
      }
      expect((await later(11 * MINUTE)).run).toMatchObject({ deep: false, counts: { calls: 5 } });
      expect((await later(3 * HOUR)).run).toMatchObject({ trigger: "quiet", state: "done" });
      for (const [path, text] of Object.entries(filesIn(page("")))) {
        const share =
          text.replace(/\s/g, "").length /
          (CAPS[path.split("/").at(-1)] ?? (path.includes("notes/") ? 8_000 : Infinity));
        fullest = Math.max(fullest, share);
      }
    }
    expect(fullest).toBeGreaterThan(0.8);
    expect(fullest).toBeLessThan(0.85);

    const files = filesIn(page(""));
    expect(JSON.stringify([files, calls])).not.toContain("PRIVATEMARK");
    for (const { input } of calls)
      expect(new Set(JSON.stringify(input).match(/[A-Z]+MARK/g)).size).toBeLessThanOrEqual(1);
    for (const [path, text] of Object.entries(files))
      for (const [, name] of text.matchAll(/([A-Z]+)MARK/g)) expect(path).toContain(`projects/${name.toLowerCase()}/`);
    for (const { by, mark, project } of team) {
      const { text } = await by.wakeUp({ budget: 3_000 });
      expect([...new Set(text.match(/[A-Z]+MARK/g))]).toEqual([mark]);
      expect(await factsOf(by, mark)).toEqual(["owner Tomas"]);
      const own = await entries(project);
      expect(own.filter((entry) => /owned by|負責/.test(entry.text))).toMatchObject([
        { text: expect.stringContaining("Tomas"), state: "indexed" },
      ]);
      const principles = own.filter(({ tier, state }) => tier === "principles" && state === "indexed");
      expect(principles.length).toBeGreaterThan(0);
      for (const { experiences } of principles) expect(experiences).toBeGreaterThanOrEqual(3);
    }
    expect(await factsOf(team[0].by, "SEALEDMARK")).toEqual([]);
    expect(JSON.stringify([await team[0].by.sleepRun(), await team[0].by.sleepStatus()])).not.toMatch(
      /SEALEDMARK|eve 2/,
    );

    const state = async () => [
      filesIn(page("")),
      calls.length,
      await memory.browse({ view: "batches" }),
      await memory.sleepStatus(),
    ];
    const before = await state();
    expect(await memory.sleep()).toMatchObject({ changed: false });
    expect(await state()).toEqual(before);
    // Last, since a search recalls demoted entries, which the next sleep then promotes.
    expect((await memory.search({ query: "ada0 warm cache" })).results[0].text).toContain("job ada0");
  });
});
