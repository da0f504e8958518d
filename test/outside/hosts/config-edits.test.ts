import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { codexServer, withCodexServer } from "../../../src/outside/hosts/codex/toml.ts";
import { valueAt, withoutValue, withValue } from "../../../src/outside/hosts/setup/jsonc.ts";
import { shellLine } from "../../../src/outside/hosts/setup/launch.ts";

describe("JSON with comments", () => {
  const path = ["servers", "haima"];

  it.each([
    "{}\n",
    '{"theme":"dark"}',
    '\ufeff{\r\n\t"servers": {\r\n\t\t"other": 1 // 保留, too\r\n\t}\r\n}\r\n',
    '{\n  // first\n  "servers": {\n    "other": [1,2], /* , */\n  },\n}\n',
    '{\n  "servers": {\n    // none yet\n  }\n}\n',
  ])("adds an entry to %j, and removing it restores every byte", (text) => {
    const added = withValue(text, path, { args: ["mcp"] });
    expect(valueAt(added, path)).toEqual({ args: ["mcp"] });
    expect(withValue(added, path, { args: ["mcp"] })).toBe(added);
    expect(withoutValue(added, path)).toBe(text);
  });

  it("removes any one member and keeps every comment", () => {
    const gap = fc.constantFrom("", " ", "\n", " // note,\n", " /* note, */ ");
    fc.assert(
      fc.property(fc.array(fc.tuple(gap, gap), { minLength: 2, maxLength: 4 }), fc.nat(), (gaps, pick) => {
        const text = `{${gaps.map(([before, after], n) => `${before}"k${n}": ${n}${after}`).join(",")}}`;
        const key = `k${pick % gaps.length}`;
        const { [key]: _, ...rest } = valueAt(text, []);
        const removed = withoutValue(text, [key]);
        expect(valueAt(removed, [])).toEqual(rest);
        expect(removed.split("note").length).toBe(text.split("note").length);
      }),
      { seed: 7, numRuns: 500 },
    );
  });
});

describe("Codex's TOML", () => {
  const server = { command: "C:\\Users\\測試 帳號\\node.exe", args: ["mcp"], env: { HAIMA_AGENT: "codex" } };

  it.each(["", '# mine\nmodel = "m"\n\n[mcp_servers.other]\ncommand = "x" # keep\n', 'model = "m"\r\n'])(
    "adds a server to %j, and removing it restores every byte",
    (text) => {
      const added = withCodexServer(text, server);
      expect(codexServer(added)).toEqual(server);
      expect(withCodexServer(added, undefined)).toBe(text);
    },
  );

  it("keeps the comment that introduces the next table", () => {
    const next = '\n# about the next\n[tui]\ntheme = "x"\n';
    expect(withCodexServer(`[mcp_servers.haima]\ncommand = "old"\nargs = [\n  "mcp",\n]\n${next}`, undefined)).toBe(
      next,
    );
  });

  it("refuses a form that it would damage", () => {
    expect(() => withCodexServer('mcp_servers = { haima = { command = "x" } }\n', server)).toThrow();
  });
});

it("quotes a Windows home with a space and Chinese in it", () => {
  expect(shellLine(["C:\\Users\\測試 帳號\\node.exe", "hook"], "win32")).toBe('"C:/Users/測試 帳號/node.exe" hook');
});
