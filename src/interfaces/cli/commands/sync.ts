import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { HaimaError } from "../../../base/errors.ts";
import { inert } from "../../../base/text/inert.ts";
import type { SyncWish } from "../../../workflows/sync/operations.ts";
import { sync } from "../../../workflows/sync/operations.ts";
import { defineCommand } from "../local-command.ts";

async function ask(question: string, isSecret = false): Promise<string> {
  const output = isSecret ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  const terminal = createInterface({ input: process.stdin, output, terminal: true });
  if (isSecret) process.stderr.write(question);
  try {
    return await terminal.question(question);
  } catch {
    throw new HaimaError("INVALID_INPUT", "No answer was given.", "Nothing was changed.");
  } finally {
    terminal.close();
    if (isSecret) process.stderr.write("\n");
  }
}

async function askPassphrase({ message }: HaimaError): Promise<string> {
  process.stderr.write(`${inert(message)}\n`);
  const passphrase = await ask("Passphrase: ", true);
  // Only a new folder is offered --plain, and nothing there could tell a mistyped passphrase.
  if (message.includes("--plain") && passphrase !== (await ask("The same again: ", true)))
    throw new HaimaError("INVALID_INPUT", "The two passphrases differ.", "Nothing was changed.");
  return passphrase;
}

export const syncCommand = defineCommand({
  summary: sync.summary,
  // A passphrase among the arguments would show in the list of processes.
  input: sync.input.omit({ passphrase: true }),
  commands: [{ path: "sync", args: ["folder"], example: "~/Dropbox/haima" }],
  async run(input, { connection, progress }) {
    const wish: SyncWish = { ...input };
    const hasKey = Boolean(connection.config.environment.HAIMA_SYNC_KEY);
    for (;;) {
      try {
        return await connection.call("sync", wish, { onProgress: progress });
      } catch (error) {
        if (!(error instanceof HaimaError) || !process.stdin.isTTY || !process.stderr.isTTY) throw error;
        if (error.code === "UNAUTHENTICATED" && error.next.includes("HAIMA_SYNC_KEY") && !wish.passphrase && !hasKey)
          wish.passphrase = await askPassphrase(error);
        else if (error.code !== "CONFIRMATION_NEEDED" || wish.yes) throw error;
        else wish.yes = /^y/i.test(await ask(`${inert(error.message)}\nShare this? [y/N] `));
        if (wish.yes === false)
          throw new HaimaError("CONFIRMATION_NEEDED", "Nothing was shared.", "Answer y to go ahead.");
      }
    }
  },
  render: (output, view, input) => sync.render(output, view, input),
});
