import { describe, expect, it } from "vitest";
import { countTokens } from "../../../src/base/text/tokens.ts";
import { sqliteLeg } from "../../support/legs.ts";
import { edit, fails, NO_YARN, prompt, shop, WITH_PNPM, works } from "./support.ts";

const RED_TEST = "FAILED tests/test_cart.py::test_total - AssertionError: assert 3 == 4\n1 failed, 8 passed in 0.31s";
const REJECTED =
  "To example.com:shop.git\n ! [rejected]        main -> main (fetch first)\nerror: failed to push some refs to 'example.com:shop.git'";
const FLOATING = (file) =>
  `/code/shop/src/${file}\n  12:3  error  Promises must be awaited  @typescript-eslint/no-floating-promises\n\n✖ 1 problem (1 error, 0 warnings)`;
const NO_MODULE = (name) =>
  `Traceback (most recent call last):\n  File "/code/shop/sync.py", line 1, in <module>\n    import ${name}\nModuleNotFoundError: No module named '${name}'`;

const LOGGED = "error: job 3 failed\nerror: the queue is full";
const UNFORMATTED = "error: 2 files would be reformatted";
const STRAY = "error: Cannot find module 'clay' from '/code/shop/scratch/copies/a.test.ts'";

/** What happened, the remedy, the failure that is told it later, and one that only looks like it. */
const LESSONS = {
  "another program": [
    [
      fails("python tools/seed.py", "zsh: command not found: python"),
      works("which python3"),
      works("python3 tools/seed.py"),
    ],
    { kind: "changed", command: "python3 tools/seed.py" },
    fails("python tools/report.py", "zsh: command not found: python"),
    fails("ruby tools/report.rb", "zsh: command not found: ruby"),
  ],
  "a flag left out, after a look at the help": [
    [
      fails("kiln fire --fast pots/", "Error: unknown flag: --fast"),
      works("kiln fire --help"),
      works("kiln fire pots/"),
    ],
    { kind: "changed", command: "kiln fire pots/" },
    fails("kiln fire --fast bowls/", "Error: unknown flag: --fast"),
    fails("kiln fire bowls/", "Error: the kiln is cold"),
  ],
  "a variable of the environment": [
    [fails("npm run migrate", "Error: DATABASE_URL is not set"), works("DATABASE_URL=sqlite:dev.db npm run migrate")],
    { kind: "changed", command: "DATABASE_URL=sqlite:dev.db npm run migrate" },
    fails("npm run migrate", "Error: DATABASE_URL is not set"),
    fails("npm run migrate", "Error: table orders already exists"),
  ],
  "a changed command that gets as far as a red test": [
    [fails("pytest", "bash: pytest: command not found"), fails("uv run pytest", RED_TEST)],
    { kind: "changed", command: "uv run pytest" },
    fails("pytest tests/test_tax.py", "bash: pytest: command not found"),
    fails("uv run pytest", RED_TEST),
  ],
  "a command that was needed first": [
    [fails("git push", REJECTED), works("git log --oneline -3"), works("git pull --rebase && git push")],
    { kind: "first", command: "git pull --rebase" },
    fails("git add -A && git commit -m 'Glaze' && git push", REJECTED),
    fails("git push", "fatal: Authentication failed for 'https://example.com/shop.git/'"),
  ],
  "a package to install": [
    [fails("python3 sync.py", NO_MODULE("yaml")), works("pip install pyyaml"), works("python3 sync.py")],
    { kind: "first", command: "pip install pyyaml" },
    fails("python3 sync.py --all", NO_MODULE("yaml")),
    fails("python3 sync.py", NO_MODULE("requests")),
  ],
  "a service that the tests need": [
    [
      fails(
        "npm test",
        "FAIL test/cart.test.ts > adds\nError: connect ECONNREFUSED 127.0.0.1:5432\nTests  1 failed | 8 passed",
      ),
      works("docker compose up -d db"),
      works("npm test"),
    ],
    { kind: "first", command: "docker compose up -d db" },
    fails(
      "npm test",
      "FAIL test/tax.test.ts > rounds\nError: connect ECONNREFUSED 127.0.0.1:5432\nTests  3 failed | 6 passed",
    ),
    fails("npm test", "FAIL test/cart.test.ts > adds\nAssertionError: expected 3 to be 4\nTests  1 failed | 8 passed"),
  ],
  "a formatter that a hook wants, after tests that passed and logged errors": [
    [
      fails("git commit -m 'Glaze'", `${LOGGED}\n 0 fail\n${UNFORMATTED}`),
      works("npm run format"),
      works("git commit -m 'Glaze'"),
    ],
    { kind: "first", command: "npm run format" },
    fails("npm run lint", UNFORMATTED),
    fails("git commit -m 'Fire'", `${LOGGED}\n 0 fail\nsrc/cart.ts(3,1): error TS2304: Cannot find name 'tax'.`),
  ],
  "a folder that only one of many errors names": [
    [fails("npm test", `${LOGGED}\n${STRAY}`), works("rm -r scratch/copies"), works("npm test")],
    { kind: "first", command: "rm -r scratch/copies" },
    fails("npm test", STRAY),
    fails("npm test", `${LOGGED}\nerror: the kiln is cold`),
  ],
  "another subcommand that is given the same things": [
    [
      fails("forge pr edit 41 --body-file notes/pr.md", "error: boards are no longer supported"),
      works('forge api pulls/41 -f body="$(cat notes/pr.md)"'),
    ],
    { kind: "changed", command: 'forge api pulls/41 -f body="$(cat notes/pr.md)"' },
    fails("forge pr edit 52 --body $'It\\'s done; see `a`'", "error: boards are no longer supported"),
    fails("forge pr edit 52", "error: you are not signed in"),
  ],
  "another address, where a server refuses all alike": [
    [fails("forge api shop/notes/712", "forge: Not Found (HTTP 404)"), works("forge api shop/pulls/notes/712")],
    { kind: "changed", command: "forge api shop/pulls/notes/712" },
    fails("forge api shop/notes/955", "forge: Not Found (HTTP 404)"),
    fails("forge api shop/releases/latest", "forge: Not Found (HTTP 404)"),
  ],
  "an edit for a linter's rule": [
    [
      fails("npm run lint", FLOATING("cart.ts")),
      "Let me look at it.",
      "The call is meant to run alone, so I will mark it with `void`.",
      edit("src/cart.ts"),
      works("npm run lint"),
    ],
    { kind: "edit", said: "The call is meant to run alone, so I will mark it with `void`." },
    fails("npx eslint src", FLOATING("tax.ts")),
    fails("npm run lint", FLOATING("cart.ts").replace(/Promises.*/, "Unexpected console statement  no-console")),
  ],
  "an edit of the set-up, told in Chinese": [
    [
      fails("npm run build", "Error: PostCSS plugin tailwindcss requires PostCSS 8."),
      "原因是 postcss 版本太舊，我把 package.json 裡的 postcss 改成第 8 版。",
      edit("package.json"),
      works("npm run build"),
    ],
    { kind: "edit", said: "原因是 postcss 版本太舊，我把 package.json 裡的 postcss 改成第 8 版。" },
    fails("npm run build", "Error: PostCSS plugin tailwindcss requires PostCSS 8."),
    fails("npm run build", "src/cart.ts(3,1): error TS2304: Cannot find name 'tax'."),
  ],
};

describe("a lesson", () => {
  it.each(Object.keys(LESSONS))("is learnt from %s, and told at that failure alone", async (name) => {
    const [turns, remedy, same, other] = LESSONS[name];
    const { live, lessons, told } = await shop(sqliteLeg);
    await live(1, turns);
    expect(await lessons()).toMatchObject([{ remedy: { ...remedy, bypass: false }, times: 1, worked: 1 }]);
    const text = await told(same);
    expect(text).toContain(remedy.command ?? remedy.said);
    expect(text).toContain("worked once");
    expect(countTokens(text)).toBeLessThanOrEqual(150);
    expect(await told(other)).toBe("");
  });

  it.each([
    [
      "git commit -m 'Glaze'",
      "git commit --no-verify -m 'Glaze'",
      "error: the hook found soot\nhusky - pre-commit script failed (code 1)",
    ],
    [
      "git commit -m 'Glaze'",
      "HUSKY=0 git commit -m 'Glaze'",
      `${RED_TEST}\nhusky - pre-commit script failed (code 1)`,
    ],
    ["git push", "git push -f", REJECTED],
    ["git push origin main", "git push origin +main", REJECTED],
  ])("gives the way from %s to %s only as a bypass, and never at the start", async (command, bypass, error) => {
    const { memory, live, lessons, told } = await shop(sqliteLeg);
    for (const day of [1, 2, 3]) await live(day, [fails(command, error), works(bypass)]);
    expect(await lessons()).toMatchObject([{ remedy: { command: bypass, bypass: true } }]);
    expect(await told(fails(command, error))).toContain(`Not fixed but bypassed, with \`${bypass}\``);
    expect((await memory.wakeUp()).text).not.toContain(bypass);
  });

  it.each(["git reset --hard", "git clean -fd"])("gives %s, which throws work away, only as a bypass", async (way) => {
    const { memory, live, told } = await shop(sqliteLeg);
    const blocked = fails("git checkout release", "error: Your local changes would be overwritten by checkout");
    for (const day of [1, 2, 3]) await live(day, [blocked, works(way), works(blocked.command)]);
    expect(await told(blocked)).toContain(`Not fixed but bypassed, with \`${way}\``);
    expect((await memory.wakeUp()).text).not.toContain(way);
  });

  it("of a private conversation is listed for its owner, and never told unasked", async () => {
    const { live, lessons, told } = await shop(sqliteLeg);
    await live(1, WITH_PNPM, { private: true });
    expect([(await lessons()).length, await told(NO_YARN)]).toEqual([1, ""]);
  });

  it("names the folder at fault, and not the path to it on one machine", async () => {
    const { live, lessons } = await shop(sqliteLeg);
    await live(1, [fails("npm test", STRAY), works("rm -r /code/shop/scratch/copies/run-7"), works("npm test")]);
    expect((await lessons())[0].text).toContain(
      "from '…/scratch/copies/…'\". It passed after `rm -r …/scratch/copies/run-7`",
    );
  });

  it("is one for a refused flag, in whatever words it was refused, and shows what feeds its remedy", async () => {
    const { live, lessons } = await shop(sqliteLeg);
    const fed = works("sed -n 4p a.txt | cat -v");
    await live(1, [fails("cat -A a.txt", "cat: illegal option -- A"), fed]);
    await live(2, [fails("cat -A a.txt", "error: unexpected argument '-A' found"), fed]);
    expect(await lessons()).toMatchObject([{ remedy: { command: fed.command }, times: 2 }]);
  });

  it("is told for each of a linter's rules in turn, and marks one that was only silenced", async () => {
    const { memory, live, lessons } = await shop(sqliteLeg);
    const printing = FLOATING("tax.ts").replace(/Promises.*/, "Unexpected console statement  no-console");
    await live(1, LESSONS["an edit for a linter's rule"][0]);
    const said = "This output is wanted, so I will add an `eslint-disable` comment.";
    await live(2, [fails("npm run lint", printing), said, edit("src/tax.ts"), works("npm run lint")]);
    expect((await lessons()).map(({ remedy }) => remedy.bypass)).toEqual([false, true]);
    const both = { command: "npm run lint", error: `${FLOATING("a.ts")}\n${printing}`, conversation: "next" };
    const texts = [await memory.recall(both), await memory.recall(both), await memory.recall(both)].map(
      ({ text }) => text,
    );
    expect(texts.join()).toContain("mark it with `void`");
    expect(texts.join()).toContain("Not fixed but bypassed, by an edit");
    expect(texts[2]).toBe("");
  });

  it("is not learnt from luck, a look, fewer tests, a mended test, what the user overruled or allowed once, or a failure that stayed", async () => {
    const { live, lessons } = await shop(sqliteLeg);
    const timeout = fails("npm ci", "npm error network request to the registry failed, reason: ETIMEDOUT");
    const histories = [
      [timeout, works("npm ci")],
      [timeout, works("mkdir -p docs/img"), works("npm ci")],
      [timeout, works("sleep 5"), works("cat .npmrc"), works("git status"), works("npm ci 2>&1 | tail -5")],
      [fails("kiln fire", "Error: the kiln is cold"), works("kiln status"), works("kiln --help"), works("ls")],
      [fails("kiln fire", "Error: the kiln is cold"), works("kiln fire || true")],
      [fails("pytest", RED_TEST), works("pytest tests/test_tax.py")],
      [fails("pytest", RED_TEST), works("pytest -k tax")],
      [fails("pytest", RED_TEST), "I need to add the tax to the total.", edit("cart.py"), works("pytest")],
      [fails("pytest", RED_TEST), works("git stash"), works("pytest"), works("git stash pop")],
      [
        fails("go build ./...", "cart/total.go:9:2: undefined: tax"),
        "I will add the import of tax.",
        edit("total.go"),
        works("go build ./..."),
      ],
      [
        fails("npm run lint", FLOATING("cart.ts")),
        "I will add an `eslint-disable` comment for no-floating-promises.",
        prompt("No, wait for it instead"),
        edit("cart.ts"),
        works("npm run lint"),
      ],
      [fails("git push", REJECTED), "Shall I force it?", prompt("This once, yes"), works("git push --force")],
      [fails("cat docs/api.md", "cat: docs/api.md: No such file or directory"), works("cat docs/API.md")],
      [fails("make pots", "Error: no clay"), works("make clay"), fails("make pots", "Error: no clay")],
    ];
    for (const [day, turns] of histories.entries()) {
      await live(day + 1, turns);
      expect(await lessons({ dropped: true }), JSON.stringify(turns)).toEqual([]);
    }
  });
});
