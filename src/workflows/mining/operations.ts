import * as z from "zod";
import { HaimaError } from "../../base/errors.ts";
import { randomId } from "../../base/ids.ts";
import { say } from "../../base/locale/say.ts";
import { plural } from "../../base/text/plural.ts";
import { KeepSecrets } from "../../memory/memories/redactions.ts";
import { finishVectors } from "../../memory/vectors/backlog.ts";
import { HOSTS } from "../../outside/hosts/names.ts";
import { historyPaths } from "../../outside/hosts/paths.ts";
import { Label, Name, partFields, Tags } from "../../store/runtime/fields.ts";
import { type Client, defineOperation } from "../../store/runtime/operation.ts";
import { expandPath } from "../../store/settings/home.ts";
import { type Destination, storeDestination } from "./destination.ts";
import { machineOf } from "./machine.ts";
import { receive } from "./receive.ts";
import { type Filing, Mark, MineReport, Receipt, UploadedFile } from "./upload.ts";

const filingFields = {
  project: Label.optional().describe("Default: each file's repository"),
  global: z.boolean().optional().describe("File it under no project"),
  topic: Name.optional().describe("Detected if left out"),
  tags: Tags.optional().describe("Put on everything added"),
  private: z.boolean().optional().describe("Only you see these paths, in later runs too"),
  shared: z.boolean().optional().describe("Share paths that you had made private"),
  machine: Label.optional().describe("A name for this machine, where each run starts from an empty data folder"),
  dry_run: z.boolean().optional().describe("Count, and store nothing"),
  keep_secrets: KeepSecrets,
};

const Input = z.strictObject({
  paths: z
    .array(
      z
        .string()
        .min(1)
        .regex(/^[^\0]*$/),
    )
    .max(100_000)
    .default([])
    .describe("Files or folders"),
  source: z.enum(HOSTS).optional().describe("Read this agent host's own history"),
  ...filingFields,
  gitignore: z.boolean().default(true).describe("Leave out what .gitignore does"),
  embed: z.boolean().default(true).describe("Finish the vectors before exiting, if a model is set"),
  prune: z.boolean().optional().describe("Withdraw documents whose file is gone"),
  yes: z.boolean().optional().describe("Prune even when over a fifth are gone"),
  encoding: Label.optional().describe("The text's encoding, where it is misread"),
  date_order: z.enum(["dmy", "mdy", "ymd"]).optional().describe("For dates such as 01/02/2026"),
});

/** All uploads of one run share a request id, and so a batch. Sending one twice is harmless, as ids follow from content. */
export function clientDestination({
  send,
  isRemote,
  config,
}: Pick<Client, "send" | "isRemote" | "config">): Destination {
  const requestId = randomId("r");
  const place = ({ machine }: Filing): Filing => ({ machine: machine ?? (isRemote ? machineOf(config) : undefined) });
  const look = (input: object): Promise<z.output<typeof minedFiles.output>> =>
    send("mined_files", input) as ReturnType<typeof look>;
  return {
    marks: async (paths, filing) => (await look({ paths, private: filing.private, ...place(filing) })).marks,
    sourcesUnder: async (under, filing) => (await look({ under, ...place(filing) })).sources,
    send: (upload, after) =>
      after.then(() => send("upload", { ...upload, ...place(upload) }, { requestId }) as Promise<Receipt>),
  };
}

async function embedOnServer({ send }: Client): Promise<string[]> {
  const reply = send("embed", {}) as Promise<{ warnings: string[] }>;
  return (
    await reply.catch(() => ({ warnings: [say("The server is still embedding; `haima status` shows how far.")] }))
  ).warnings;
}

async function mineFor(
  input: z.output<typeof Input>,
  { config, caller, progress }: Pick<Client, "config" | "caller" | "progress">,
  destination: Destination,
  finish: () => Promise<string[]>,
): Promise<MineReport> {
  const { paths: given, source, gitignore, prune, yes, encoding, date_order, embed, ...filing } = input;
  if (filing.private && filing.shared)
    throw new HaimaError("INVALID_INPUT", "private and shared exclude each other.", "Give one of them.");
  if (source && caller.roots) {
    throw new HaimaError(
      "FORBIDDEN",
      "Only a person may mine a host's history.",
      say`Run \`haima mine --source ${source}\`.`,
    );
  }
  const paths = source && given.length === 0 ? historyPaths(source, config.environment) : given;
  if (paths.length === 0) {
    throw source
      ? new HaimaError("FILE_NOT_FOUND", say`No ${source} history was found.`, "Give its path.")
      : new HaimaError("INVALID_INPUT", "paths: required.", "Name a file or folder, or a host with --source.");
  }
  const { mine } = await import("./mine.ts");
  const absolute = paths.map((path) => expandPath(path, config.environment, caller.place.directory));
  const reading = { encoding, dateOrder: date_order };
  const report = await mine(
    config,
    destination,
    {
      paths: absolute,
      filing,
      roots: caller.roots,
      gitignore,
      prune,
      confirmed: yes,
      isByPerson: !caller.roots && !source,
      reading,
    },
    progress,
  );
  // An agent is not kept waiting: the server that it speaks to embeds in the background.
  if (embed && !filing.dry_run && !caller.roots) report.warnings.push(...(await finish()));
  return report;
}

/** Someone who reads in a host's history is shown at once what it was worth. */
async function mineOnClient(input: z.output<typeof Input>, client: Client): Promise<MineReport> {
  const report = await (client.isRemote
    ? mineFor(input, client, clientDestination(client), () => embedOnServer(client))
    : (client.send("ingest", input) as Promise<MineReport>));
  if (!input.source || input.dry_run || report.added === 0) return report;
  const { lines } = (await client.send("learnt", {})) as { lines: string[] };
  return { ...report, learnt: lines };
}

function render(report: MineReport): string {
  const { added, unchanged, skipped, superseded, pruned, secrets, redactions = [], files, dry_run } = report;
  const extras = [
    report.steps && `${plural(report.steps, "step")} added`,
    superseded && `${superseded} superseded`,
    pruned && `${pruned} pruned`,
    secrets && `${plural(secrets, "secret")} redacted`,
  ];
  return [
    `${dry_run ? "Dry run: " : ""}${[`${added} added`, `${unchanged} unchanged`, `${skipped} skipped`, ...extras].filter(Boolean).join(", ")}.`,
    `Files: ${files.read} read, ${files.unchanged} unchanged, ${files.failed} failed.`,
    ...Object.entries(report.reasons).map(([reason, count]) => `Skipped ${count}: ${reason}`),
    ...(report.private_files
      ? [`${plural(report.private_files, "file")} stayed private. Their owner can share them with --shared.`]
      : []),
    ...report.errors.map(({ path, code, message, next }) => `Failed ${path}: ${message} ${next} (${code})`),
    ...redactions.map(({ kind, path, id, line }) => `Redacted a ${kind} in ${path}, on line ${line} of ${id}.`),
    ...report.warnings,
    ...(report.learnt ? ["", ...report.learnt] : []),
  ].join("\n");
}

export const ingest = defineOperation({
  summary: "Read notes, code, documents and chats into memory",
  access: "write",
  input: Input,
  output: MineReport,
  tool: { description: "Read files or folders into memory. Only what changed is added.", fields: ["paths", "project"] },
  commands: [{ path: "mine", args: ["paths..."], example: "~/notes ~/Downloads/chatgpt-export.zip" }],
  run: (input, context) => mineFor(input, context, storeDestination(context), () => finishVectors(context)),
  onClient: (input, client) => (client.isRemote || input.source ? mineOnClient(input, client) : undefined),
  render,
});

export const upload = defineOperation({
  summary: "Store records that a client has read from its own files",
  internal: true,
  access: "write",
  input: z.strictObject({
    files: z.array(UploadedFile).describe("What was read"),
    roots: z
      .array(z.string().min(1).max(10_000))
      .optional()
      .describe("The paths that `private` or `shared` is said of"),
    removed: z.array(z.string()).optional().describe("Paths whose documents are to be withdrawn"),
    ...partFields,
    ...filingFields,
  }),
  output: Receipt,
  run: (input, context) => receive(context, input),
  render: ({ added, unchanged }) => `${added} added, ${unchanged} unchanged.`,
});

export const minedFiles = defineOperation({
  summary: "Tell a client which of its files are already mined",
  internal: true,
  access: "write",
  input: z.strictObject({
    paths: z.array(z.string()).max(10_000).default([]).describe("Files to look up"),
    under: z.string().optional().describe("Also list the mined documents under this folder"),
    private: filingFields.private,
    machine: filingFields.machine,
  }),
  output: z.object({
    marks: z.array(Mark),
    sources: z.array(z.string()),
  }),
  async run(input, context) {
    const store = storeDestination(context);
    return {
      marks: await store.marks(input.paths, input),
      sources: input.under ? await store.sourcesUnder(input.under, input) : [],
    };
  },
  render: ({ marks }) => `${plural(marks.length, "file")} known.`,
});
