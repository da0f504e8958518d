import { renameSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { writeFiles } from "../../support/folders.ts";
import { LEGS } from "../../support/legs.ts";
import { pageNames, snapshot, withOcean } from "./support.ts";

const LONG = Array.from({ length: 12 }, (_, at) => `Sentence number ${at} says something.`).join(" ");

describe.each(LEGS)("lint on $name", (leg) => {
  test("finds each kind of fault, mends what it can, and can be undone", async () => {
    const { memory, ocean, read } = await withOcean(leg);
    writeFiles(ocean, {
      "Chart/Rate limits.md": "## Burst\n\nTen a second.\n",
      "Chart/快取.md": "五分鐘過期。\n",
      "Research/links.md": "[[rate-limits#Burst]] [[Rate limits#Gone]] [[nothing]]\r\n",
      "Research/mention.md": "`rate limits` first, then Rate Limits and 快取, and 快取 again.\n",
      "Research/yaml.md": "---\ntitle: Plan: part two\n---\ntext\n```\nopen",
      "Research/tide.md": "Now.\n\n---\n\n## Timeline\n\n- 2020年1月2日 | began\n- undated\n",
      "Pearl/short.md": "Too short.",
    });
    const before = snapshot(join(ocean, "Research"));
    const { findings } = await memory.lintPages();
    expect(findings.map(({ page, rule, fixable }) => `${page} ${rule}${fixable ? " fixable" : ""}`)).toEqual([
      "Pearl/short format",
      "Research/links broken-link fixable",
      "Research/links broken-link",
      "Research/links broken-link",
      "Research/mention cross-reference fixable",
      "Research/mention cross-reference fixable",
      "Research/tide format fixable",
      "Research/tide format",
      "Research/yaml format fixable",
      "Research/yaml format fixable",
    ]);
    expect(snapshot(join(ocean, "Research"))).toEqual(before);
    expect((await memory.lintPages({ fix: true })).fixed).toBe(6);
    expect(read("Research/links.md")).toBe(
      "[[Chart/Rate limits#Burst|rate-limits]] [[Rate limits#Gone]] [[nothing]]\r\n",
    );
    expect(read("Research/mention.md")).toBe(
      "`rate limits` first, then [[Chart/Rate limits|Rate Limits]] and [[快取]], and 快取 again.\n",
    );
    expect((await memory.readPage({ page: "Plan: part two" })).name).toBe("Research/yaml");
    expect(await memory.lintPages({ fix: true })).toMatchObject({ total: 4, fixed: 0 });
    await memory.undo();
    expect(snapshot(join(ocean, "Research"))).toEqual(before);
  });

  test("only an exact copy in the same project is archived", async () => {
    const { memory, ocean } = await withOcean(leg);
    writeFiles(ocean, {
      "Seabed/a1.md": `---\ndate: 2020-01-01\n---\n${LONG} 逾時設 30 秒`,
      "Seabed/a2.md": `${LONG} 逾時設 30 秒\n`,
      "Seabed/a3.md": `${LONG} 逾時設 300 秒`,
      "Currents/api/a4.md": `${LONG} 逾時設 30 秒`,
    });
    expect(await memory.lintPages({ fix: true })).toMatchObject({ total: 3, fixed: 1 });
    expect(await pageNames(memory)).toEqual(["Currents/api/a4", "Depth/Seabed/a2", "Seabed/a1", "Seabed/a3"]);
  });

  test("a link follows a page that was renamed", async () => {
    const { memory, ocean, read } = await withOcean(leg);
    writeFiles(ocean, { "Chart/old.md": "target", "Chart/from.md": "[[old]]" });
    await memory.browse();
    renameSync(join(ocean, "Chart/old.md"), join(ocean, "Chart/new.md"));
    await memory.lintPages({ fix: true });
    expect(read("Chart/from.md")).toBe("[[Chart/new|old]]");
  });
});
