import { pipeline } from "node:stream/promises";
import * as z from "zod";
import { plural } from "../../../base/text/plural.ts";
import { clientPager, describeExport, exportStore } from "../../../workflows/import-export/export-operations.ts";
import { defineCommand, type LocalCommand } from "../local-command.ts";

const exportCommand = defineCommand({
  summary: `${exportStore.summary}; without a path, to standard output`,
  input: exportStore.input,
  commands: [{ path: "export", args: ["path"], example: "shop.jsonl --project shop" }],
  async run(input, { connection, progress, asJson }) {
    const toOutput = input.format === "jsonl" && (input.path === "-" || (!input.path && !asJson));
    if (!toOutput) return connection.call("export", input, { onProgress: progress });
    const { pagesOf } = await import("../../../workflows/import-export/export.ts");
    const { toJsonLines } = await import("../../../workflows/import-export/json-lines.ts");
    const pages = pagesOf(clientPager(connection.client(), input), process.stdout.isTTY ? () => undefined : progress);
    await pipeline(toJsonLines(pages), process.stdout, { end: false });
    process.stderr.write(`haima: ${describeExport(input)}\n`);
    return undefined;
  },
  render: (output, view, input) => exportStore.render(output!, view, input),
});

const move = defineCommand({
  summary: "Move the store from SQLite to PostgreSQL, or back",
  input: z.strictObject({
    to: z.string().describe("A PostgreSQL URL, or `sqlite`"),
    yes: z.boolean().default(false).describe("Replace a store that is already there"),
  }),
  commands: [{ path: "move", args: ["to"], example: "postgres://haima@localhost/haima --yes" }],
  async run({ to, yes }, { connection, progress }) {
    const { moveStore } = await import("../../../workflows/backup/move.ts");
    return moveStore(connection.config, to.toLowerCase() === "sqlite" ? undefined : to, yes, progress);
  },
  render: ({ from, to, memories, previous, warnings }) =>
    [
      `Moved ${plural(memories, "memory", "memories")} to ${to}. Restart haima's servers and agents to use it.`,
      `${from} is left as it was, and a purge no longer reaches it.`,
      ...(previous ? [`What was replaced is in ${previous}`] : []),
      ...warnings,
    ].join("\n"),
});

export const exchangeCommands: LocalCommand[] = [exportCommand, move];
