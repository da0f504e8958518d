import { expect, it } from "vitest";
import { sqliteLeg } from "../../support/legs.ts";
import { edit, fails, shop, works } from "./support.ts";

const TAKEN = "Error: listen EADDRINUSE: address already in use :::3000";
const MENDED = "tidy..............Failed\n- hook id: tidy\n- files were modified by this hook";
const NO_JOINT = "The token '&&' is not a valid statement separator in this version.";
const BOARDS = "GraphQL: Boards are being deprecated (repository.issue.cards)";
const NO_APP = "tests/test_a.py:1: in <module>\n    import app\nE   ModuleNotFoundError: No module named 'app'";
const UNPUSHED = "aborted: you must first push the current branch to a remote";
const NO_GREP = "grep : The term 'grep' is not recognized as the name of a cmdlet";
const gradle = (why) => `FAILURE: Build failed with an exception.\n\n* What went wrong:\n${why}\n\nBUILD FAILED in 2s`;
const untyped = (subject) => `⧗   input: ${subject}\n✖   type may not be empty [type-empty]`;
const ruff = (file) => `B904 Within an \`except\` clause, raise with \`from\`\n  --> src/${file}:3:5\nFound 1 error.`;
const unquoted = (command) => fails(command, `zsh: no matches found: ${command.split(" ").at(-1)}`);

/** What happened, what is told of it, the failure that is told it, and one that is not. */
it.each([
  [
    [fails("npm run dev", TAKEN), works("lsof -ti:3000 | xargs kill"), works("npm run dev")],
    "It passed after `lsof -ti:3000 | xargs kill`",
    fails("npm start", TAKEN),
  ],
  [
    [fails("sed -i s/a/b/ src/a.ts", 'sed: 1: "src/a.ts": unterminated pattern'), works("sed -i '' s/a/b/ src/a.ts")],
    "`sed -i '' s/a/b/ src/a.ts`",
    fails("sed -i s/c/d/ lib/b.ts", 'sed: 1: "lib/b.ts": extra characters at the end of l command'),
  ],
  [
    [unquoted("git add app/[id]/page.tsx"), works("git add 'app/[id]/page.tsx'")],
    "`git add 'app/[id]/page.tsx'`",
    unquoted("git add app/shop/[slug]/route.ts"),
    unquoted("rm build/*.log"),
  ],
  [
    [fails("cargo fmt --check", "Diff in src/a.rs:12:"), works("cargo fmt"), works("cargo fmt --check")],
    "It passed after `cargo fmt`",
    fails("cargo fmt --check", "Diff in src/b.rs:40:"),
  ],
  [
    [fails("git commit -m Glaze", MENDED), works("git add -u && git commit -m Glaze")],
    "It passed after `git add -u`",
    fails("git commit -m Fire", MENDED),
  ],
  [
    [fails("git commit -m 'Add a cart'", untyped("Add a cart")), works("git commit -m 'feat: add a cart'")],
    '`git commit -m "feat: add a cart"`',
    fails("git commit -m 'Fix the tax'", untyped("Fix the tax")),
  ],
  [
    [fails("./pots.sh", "bash: ./pots.sh: Permission denied"), works("bash ./pots.sh")],
    "`bash ./pots.sh`",
    fails("./pots.sh --all", "bash: ./pots.sh: Permission denied"),
  ],
  [
    [fails("npm ci && npm test", NO_JOINT), works("npm ci; npm test")],
    "`npm ci; npm test`",
    fails("git add . && git commit", NO_JOINT),
  ],
  [
    [fails("grep clay a.txt", NO_GREP), works("Select-String clay a.txt")],
    "`Select-String clay a.txt`",
    fails("grep sand b.txt", NO_GREP),
  ],
  [
    [fails("gh issue view 12", BOARDS), works("gh issue view 12 --json body")],
    "`gh issue view 12 --json body`",
    fails("gh issue view 40", BOARDS),
  ],
  [
    [fails("gh pr create --fill", UNPUSHED), works("git push -u origin cart && gh pr create --fill")],
    "It passed after `git push -u origin cart`",
    fails("gh pr create --draft", UNPUSHED),
  ],
  [[fails("pytest", NO_APP), works("PYTHONPATH=src pytest")], "No module named 'app'", fails("pytest -x", NO_APP)],
  [
    [fails("./gradlew test", gradle("Unsupported class file version 65")), works("JAVA_HOME=/opt/17 ./gradlew test")],
    "`JAVA_HOME=/opt/17 ./gradlew test`",
    fails("./gradlew build", gradle("Unsupported class file version 65")),
    fails("./gradlew test", gradle("Could not resolve all files for the configuration")),
  ],
  [
    [fails("ruff check", ruff("a.py")), "I need to add `from err` to the raise.", edit("a.py"), works("ruff check")],
    "add `from err`",
    fails("uv run ruff check src", ruff("b.py")),
  ],
])("learns from a common tool's own way of failing (%#)", async (turns, remedy, same, other = undefined) => {
  const { live, told } = await shop(sqliteLeg);
  await live(1, turns);
  expect(await told(same)).toContain(remedy);
  if (other) expect(await told(other)).toBe("");
});
