import { join } from "node:path";
import { type Change, editFile } from "../setup/change.ts";
import { type Target, withServer } from "../setup/entries.ts";
import { withHooks } from "../setup/hooks.ts";

// PreCompress is left out: it comes before every request, and the log keeps what compression drops.
const EVENTS = [
  ...["SessionStart", "BeforeAgent", "AfterAgent", "SessionEnd"].map((event) => ({ event })),
  { event: "AfterTool", matcher: "^run_shell_command$" },
];
const STYLE = { inMilliseconds: true, mayBePowerShell: true, obeysErrors: true };

/** Gemini CLI reads policies from the user's folder alone, so a project's set-up has none. */
function policy({ root, readingTools, remove }: Target): Change {
  const rules = readingTools.map(
    (tool) => `[[rule]]\nmcpName = "haima"\ntoolName = "${tool}"\ndecision = "allow"\npriority = 100\n`,
  );
  return editFile(join(root, "policies", "haima.toml"), "", () => (remove ? "" : rules.join("\n")));
}

export function geminiChanges(target: Target): Change[] {
  const folder = target.directory ? join(target.directory, ".gemini") : target.root;
  return [
    editFile(join(folder, "settings.json"), "{}\n", (text) =>
      withHooks(withServer(text, target), target, EVENTS, STYLE),
    ),
    ...(target.directory || target.readingTools.length === 0 ? [] : [policy(target)]),
  ];
}
