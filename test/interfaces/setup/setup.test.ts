import { execSync } from "node:child_process";
import { existsSync, lstatSync, statSync, symlinkSync } from "node:fs";
import { parse } from "jsonc-parser";
import { describe, expect, it } from "vitest";
import { HOSTS } from "../../../src/outside/hosts/names.ts";
import { planChanges } from "../../../src/outside/hosts/setup/plan.ts";
import { git } from "../../support/folders.ts";
import { machine } from "../../support/machine.ts";
import { CLI, haimaJson, startNode } from "../../support/processes.ts";

const servers = '{\n  // 我的\n  "mcpServers": {\n    "other": { "command": "x" } // keep\n  }\n}\n';
const hooks = '{\n  "hooks": {\n    "Stop": [{ "hooks": [{ "type": "command", "command": "say done" }] }]\n  }\n}\n';
const FILES = {
  "claude-code": { ".claude.json": servers, ".claude/settings.json": hooks },
  codex: { ".codex/config.toml": '# 我的\nmodel = "m"\n', ".codex/hooks.json": hooks },
  opencode: { ".config/opencode/opencode.jsonc": '{\n  // 我的\n  "plugin": ["other"],\n}\n' },
  dsh: { ".dsh/cordis.patch.yml": "# 我的\n- id: other\n  config: { a: !!js process.pid }\n" },
  cursor: {
    ".cursor/mcp.json": servers,
    ".cursor/hooks.json": '{\n  "version": 1,\n  "hooks": {\n    "stop": [{ "command": "say done" }]\n  }\n}\n',
  },
  qwen: { ".qwen/settings.json": servers },
  copilot: { ".copilot/mcp-config.json": servers },
  openclaw: { ".openclaw/openclaw.json": '{\n  // 我的\n  "plugins": {\n    "allow": ["other"]\n  }\n}\n' },
  gemini: { ".gemini/settings.json": servers },
};

describe("setup", () => {
  it.each(HOSTS.map((host) => [host, FILES[host]]))(
    "adds %s once, keeps the rest, and --remove restores every byte",
    async (host, files) => {
      const { json, read } = machine(files);
      const contents = () => Object.fromEntries(Object.keys(files).map((name) => [name, read(name)]));
      expect((await json("setup", host, "--dry-run")).changes[0].diff).toContain("HAIMA_AGENT");
      expect(contents()).toEqual(files);
      await json("setup", host, "--yes", "--agent", "Reviewer");
      for (const text of Object.values(contents())) expect(text).toMatch(/(?:我的|say done)[\s\S]*reviewer/);
      expect((await json("setup", host, "--yes")).changes).toEqual([]);
      await json("setup", host, "--remove", "--yes");
      expect(contents()).toEqual(files);
    },
  );

  it("shows the permissions that it adds, for reading alone, and doctor notices a set-up without them", async () => {
    const { json, run, read, write } = machine();
    const preview = (await json("setup", "claude-code", "--dry-run")).changes.map(({ diff }) => diff).join();
    expect(
      preview
        .match(/(?<=mcp__haima__)\w+/g)
        .sort()
        .join(" "),
    ).toBe("browse facts get search status wake_up");
    await json("setup", "claude-code", "--yes");
    const { permissions: _, ...older } = JSON.parse(read(".claude/settings.json"));
    write({
      ".claude/settings.json": JSON.stringify(older),
      ".haima/hosts/claude-code.json": read(".haima/hosts/claude-code.json")
        .replace(/"revision":\d+,?/, "")
        .replace(",}", "}"),
    });
    expect(await run("doctor", "--fix")).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/older haima.*\n.*haima setup claude-code/),
    });
  });

  it("gives Codex on Windows a line that PowerShell takes for a call", async () => {
    const command = ["C:\\Program Files\\nodejs\\node.exe", "C:\\haima\\cli.js"];
    const target = {
      host: "codex",
      agent: "codex",
      variables: machine().env,
      command,
      platform: "win32",
      remove: false,
      readingTools: [],
      timeout: 1,
    };
    expect(JSON.parse((await planChanges(target)).at(-1).after).hooks.Stop[0].hooks[0].command).toBe(
      'cmd /d /c call "C:/Program Files/nodejs/node.exe" C:/haima/cli.js hook --host codex --agent codex',
    );
  });

  it("changes nothing without consent, or when one of the files does not parse", async () => {
    const { run, path, write, read } = machine();
    expect((await run("setup", "claude-code", "--json")).stdout).toContain("CONFIRMATION_NEEDED");
    write({ ".claude/settings.json": '{\n"hooks": }' });
    expect(await run("setup", "claude-code", "--yes")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("line 2"),
    });
    expect(existsSync(path(".claude.json"))).toBe(false);
    expect(read(".claude/settings.json")).toBe('{\n"hooks": }');
  });

  it("writes a hook that a shell can run with no variables at all", async () => {
    const { env, read, path, transcript, settled } = machine();
    const elsewhere = { ...env, HAIMA_HOME: path("it's here") };
    await haimaJson(elsewhere, ["setup", "claude-code", "--yes", "--agent", "writer"]);
    const { command } = JSON.parse(read(".claude/settings.json")).hooks.Stop[0].hooks[0];
    execSync(command, {
      env: { HOME: env.HOME },
      input: JSON.stringify({ hook_event_name: "Stop", ...transcript("s1", ["許功蓋🙂"]) }),
    });
    await settled();
    expect((await haimaJson(elsewhere, ["search", "許功蓋"])).results).toMatchObject([
      { text: "許功蓋🙂", agent: "writer" },
    ]);
  });

  it("puts a project's entries at its repository's root", async () => {
    const { env, path, read } = machine({ "work/src/a": "" });
    git(path("work"), "init");
    await haimaJson(env, ["setup", "claude-code", "--scope", "project", "--yes"], { cwd: path("work/src") });
    expect(JSON.parse(read("work/.mcp.json")).mcpServers.haima.args.at(-1)).toBe("mcp");
    expect(existsSync(path(".claude.json"))).toBe(false);
  });

  it("writes through a link, and keeps what the user added to the entry", async () => {
    const entry = { command: "haima", args: ["mcp", "--tools", "read-only"], timeout: 5 };
    const { json, path, read } = machine({
      "dotfiles/mcp.json": JSON.stringify({ mcpServers: { haima: entry } }),
      ".cursor/.keep": "",
    });
    symlinkSync(path("dotfiles/mcp.json"), path(".cursor/mcp.json"));
    await json("setup", "cursor", "--yes");
    expect(lstatSync(path(".cursor/mcp.json")).isSymbolicLink()).toBe(true);
    const { args, timeout } = parse(read("dotfiles/mcp.json")).mcpServers.haima;
    expect([args.slice(1), timeout]).toEqual([entry.args, 5]);
  });

  it("tries again when a rename fails once, as under a virus scanner", async () => {
    const failOnce = `const fs = require("fs"), rename = fs.rename; let failed;
      fs.rename = (from, to, done) => failed ? rename(from, to, done) : done((failed = Object.assign(new Error("operation not permitted"), { code: "EPERM" })));`;
    const { env, path, read } = machine({ "scanner.cjs": failOnce });
    expect((await startNode(env, ["-r", path("scanner.cjs"), CLI, "setup", "cursor", "--yes"]).finished).code).toBe(0);
    expect(read(".cursor/mcp.json")).toContain("haima");
  });

  it("offers the backfill, and does it only when asked", async () => {
    const { json, transcript, count } = machine();
    transcript("old", ["去年的事", "more"]);
    expect((await json("setup", "claude-code", "--yes")).notes.join()).toContain("--backfill");
    await json("capture", "now");
    expect(await count()).toBe(0);
    expect((await json("setup", "claude-code", "--yes", "--backfill")).backfilled).toBe(2);
  });

  it("keeps a server's token in haima's own settings, and out of the host's and the output", async () => {
    const { env, read, path } = machine();
    const result = await haimaJson({ ...env, HAIMA_URL: "http://127.0.0.1:1", HAIMA_TOKEN: "t0ken" }, [
      "setup",
      "cursor",
      "--yes",
    ]);
    expect(read(".haima/config.yaml")).toContain("t0ken");
    expect(statSync(path(".haima/config.yaml")).mode & 0o077).toBe(0);
    expect(JSON.stringify(result) + read(".cursor/mcp.json")).not.toContain("t0ken");
  });

  it("offers to take over palace-daemon's client settings", async () => {
    const { json, read } = machine({
      ".config/palace-daemon/env": 'export PALACE_DAEMON_URL="http://127.0.0.1:1"\nPALACE_API_KEY=k3y\n',
    });
    expect((await json("setup", "cursor", "--yes")).notes.join()).toContain("--palace-env");
    await json("setup", "--palace-env", "--yes");
    expect(read(".haima/config.yaml")).toMatch(/url: http:\/\/127.0.0.1:1\s+token: k3y/);
  });
});
