import { asHaimaError } from "../../../base/errors.ts";
import { inert } from "../../../base/text/inert.ts";
import { describeItem, libraryReview } from "../../../knowledge/library/review-operations.ts";
import { renderError } from "../../app/render.ts";
import { defineCommand, type Shell } from "../local-command.ts";

type Listing = Awaited<ReturnType<typeof libraryReview.run>>;

/** Asks about each item in turn. A terminal that closes ends the walk, and what was decided stays. */
async function walk({ items }: Listing, { connection }: Shell): Promise<void> {
  const { createInterface } = await import("node:readline");
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const lines = terminal[Symbol.asyncIterator]();
  const ask = async (question: string): Promise<string | undefined> => {
    terminal.setPrompt(`${question} `);
    terminal.prompt();
    return (await lines.next()).value?.trim();
  };
  const say = (text: string): boolean => process.stderr.write(`${inert(text)}\n`);
  for (const [index, item] of items.entries()) {
    say(`\n${index + 1}/${items.length} ${describeItem(item, { timeZone: connection.config.time_zone })}`);
    const which = item.rivals.length > 0 ? "The first: " : "";
    const answer = ((await ask(`${which}[k]eep, [e]dit, [d]rop, [s]kip or [q]uit?`)) ?? "q").toLowerCase()[0];
    if (answer === "q") break;
    const text = answer === "e" ? await ask("New wording:") : undefined;
    const action = answer === "k" ? "approve" : answer === "d" ? "remove" : text ? "edit" : undefined;
    if (action)
      await connection
        .call("review_entry", { id: item.id, action, text })
        .catch((error) => say(renderError(asHaimaError(error))));
  }
  terminal.close();
}

/** The operation `library_review`, with questions for a person at a terminal. */
export const reviewCommand = defineCommand({
  summary: "Keep, edit or drop each held or conflicting entry, with its source beside it",
  input: libraryReview.input,
  commands: [{ path: "library review" }],
  async run(input, shell) {
    const listing = await shell.connection.call("library_review", input);
    if (shell.asJson || !process.stdin.isTTY || !process.stdout.isTTY || listing.total === 0) return listing;
    await walk(listing, shell);
    return undefined;
  },
  render: (listing, view, input) => libraryReview.render(listing!, view, input),
});
