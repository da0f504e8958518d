import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { folder, writeFiles } from "../../support/folders.ts";
import { world } from "../../workflows/sleep/support.ts";

const manifest = (...names) =>
  JSON.stringify({ scripts: Object.fromEntries(names.map((name) => [name, 'echo "{}"'])) }, null, 2);

async function checkout(files) {
  const root = folder(files);
  const env = { PATH: process.env.PATH, HOME: root };
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], { cwd: root, env });
  const commit = () => [git("add", "-A"), git("commit", "-qm", "Change")];
  git("init", "-q");
  commit();
  const { store, say, memory: outside } = await world();
  const memory = await store.open({ directory: root });
  const learn = async (...texts) => {
    for (const text of texts) await say(text, text, { by: memory });
    await memory.sleep();
  };
  const told = async (layer = "library") =>
    (await memory.wakeUp()).lines.flatMap((line) => (line.layer === layer ? line.text : [])).join("\n");
  return { root, git, commit, memory, outside, learn, told, say };
}

describe("a line that the code has overtaken", () => {
  it("is marked in wake-up and search, and listed, unless git never knew the name", async () => {
    const files = {
      "scripts/seed.sh": "seed\n",
      "tools/ship.py": "ship it\n",
      "src/keep.ts": "",
      "package.json": manifest("e2e", "lint"),
    };
    const { root, git, commit, memory, outside, learn, told } = await checkout(files);
    await learn(
      "Always run scripts/seed.sh before a demo.",
      "Always release with ship.py.",
      "Always run `npm run e2e` before merging.",
      "Never edit keep.ts, vendor/ghost.js or `npm run lint` and `npm run ghost`.",
    );
    expect(await told()).not.toContain("has since");
    mkdirSync(join(root, "bin"));
    git("mv", "tools/ship.py", "bin/release.py");
    writeFiles(root, { "package.json": manifest("lint") });
    commit();
    rmSync(join(root, "scripts/seed.sh"));

    expect((await told()).match(/but .*(?=\])/g).sort()).toEqual([
      "but scripts/seed.sh has since been removed",
      "but ship.py has since been renamed to bin/release.py",
      "but the script e2e has since been removed",
    ]);
    const { results } = await memory.search({ query: "release" });
    expect(results).toMatchObject([{ overtaken: [{ name: "ship.py", kind: "file", now: "bin/release.py" }] }]);
    expect((await outside.libraryOvertaken()).entries).toHaveLength(3);
    git("checkout", "scripts/seed.sh");
    expect(await told()).not.toContain("seed.sh has since");
  });
});

describe("what the repository's instructions say", () => {
  it("is left out, in whatever words, but not its opposite", async () => {
    const { learn, told } = await checkout({
      "CLAUDE.md": "# Rules\n\n@docs/style.md\n\n- **Do not** rebase shared branches.\n- Use npm, not pnpm.\n",
      "AGENTS.md": "提交之前必須跑測試。\n",
      "docs/style.md": "Sign your commits. Squash before merging.\n",
    });
    const kept = ["Always use pnpm, not npm.", "Never squash before merging.", "Always pin image tags."];
    await learn("Never rebase a shared branch.", "Always sign your commits.", "以後提交之前一律跑測試。", ...kept);
    expect(
      (await told())
        .replace(/^> | \[.*\]$/gm, "")
        .split("\n")
        .sort(),
    ).toEqual(kept.sort());
  });
});

describe("what the user keeps asking for", () => {
  it("is told once it was asked in four conversations, but never a commit", async () => {
    const { memory, say, told } = await checkout({ "README.md": "" });
    const wordings = [
      "update changelog",
      "commit, then update the changelog please",
      "Update CHANGELOG.md too",
      "can you update the changelog?",
    ];
    const ids = [];
    for (const [at, text] of wordings.entries()) {
      expect(await told("lessons")).toBe("");
      await say(`c${at}`, `Build screen ${at}`, { by: memory });
      await say(`c${at}`, "It is built.", { by: memory, speaker: "assistant" });
      ids.push(await say(`c${at}`, text, { by: memory }));
      await say(`c${at}`, "commit the changes", { by: memory });
      await memory.sleep();
    }
    expect(await told("lessons")).toMatch(/^> The user had to ask in 4 conversations: update changelog \[.*\]$/);
    await memory.forget({ id: [ids[0]] });
    expect(await told("lessons")).toBe("");
  });
});

it("marks in search what was reversed", async () => {
  const { memory, learn } = await checkout({ "README.md": "" });
  await learn("We decided to use MySQL for orders.", "We switched from MySQL to Postgres for orders.");
  const { results } = await memory.search({ query: "MySQL orders" });
  expect(results.flatMap(({ reversed }) => reversed ?? [])).toEqual(["We decided to use MySQL for orders."]);
});
