import type { Command } from "commander";
import * as z from "zod";
import { defineCommand } from "../local-command.ts";

/** Each shell asks haima for the candidates, so a script that was saved stays right after an upgrade. */
const SCRIPTS = {
  bash: `_haima() { COMPREPLY=($(haima --complete "\${COMP_WORDS[@]:1:COMP_CWORD}")); }
complete -o default -F _haima haima`,
  zsh: `_haima() { compadd -- \${(f)"$(haima --complete "\${(@)words[2,CURRENT]}")"} || _files; }
compdef _haima haima`,
  fish: `complete -c haima -a '(haima --complete (commandline -opc)[2..] (commandline -ct | string collect -a))'`,
};

/** What may stand for the last of `words`, which is the one being typed. */
export function candidatesFor(program: Command, words: string[]): string[] {
  const before = words.slice(0, -1);
  const command = before.reduce(
    (parent, word) => parent.commands.find((child) => child.name() === word) ?? parent,
    program,
  );
  const typed = words.at(-1) ?? "";
  const valued = command.options.find(({ long, required }) => required && long === before.at(-1));
  const flags = [...new Set([...command.options, ...program.options].map(({ long }) => long!)), "--help"];
  const named = [
    ...command.commands.map((child) => child.name()),
    ...(command.registeredArguments[0]?.argChoices ?? []),
  ];
  const candidates = valued ? (valued.argChoices ?? []) : typed.startsWith("-") ? flags : named;
  return candidates.filter((candidate) => candidate.startsWith(typed));
}

export const completionCommand = defineCommand({
  summary: "Print the script with which a shell completes commands and flags",
  input: z.strictObject({ shell: z.enum(["bash", "zsh", "fish"]).describe("The shell that is to load it") }),
  commands: [{ path: "completion", args: ["shell"], example: "bash >> ~/.bashrc" }],
  run: async ({ shell }) => ({ script: SCRIPTS[shell] }),
  render: ({ script }) => script,
});
