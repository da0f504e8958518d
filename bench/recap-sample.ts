// Draws conversations from a suite, and writes each with its recap for a reader to judge: SUITE FOLDER [COUNT] [SKIP].
import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openMemory } from "./built.ts";
import { report, scratchFolder } from "./measure.ts";
import { readSuite, writeHaystack } from "./suites.ts";

const SEED = 17;
const CHARACTERS_A_CONVERSATION = 16_000;
const CONVERSATIONS_A_FILE = 5;

const [suite = "", folder = "", count = "40", skip = "0"] = process.argv.slice(2);
const drawn = readSuite(suite)
  .haystacks.flatMap(({ id, conversations = [] }) =>
    conversations.map((conversation) => ({
      conversation: { ...conversation, id: `${id}-${conversation.id}` },
      lot: createHash("sha256").update(`${SEED}:${id}:${conversation.id}`).digest("hex"),
    })),
  )
  .sort((a, b) => (a.lot < b.lot ? -1 : 1))
  .slice(Number(skip), Number(skip) + Number(count))
  .map(({ conversation }) => conversation);

function cutInTheMiddle(text: string, most: number): string {
  const half = Math.floor(most / 2);
  return text.length <= most
    ? text
    : `${text.slice(0, half)}\n[… ${text.length - 2 * half} characters left out …]\n${text.slice(-half)}`.toWellFormed();
}

const HOME = scratchFolder();
const memory = await openMemory({ upkeep: false, environment: { HOME }, directory: HOME });
const pages: string[] = [];
for (const [at, conversation] of drawn.entries()) {
  const { id, messages } = conversation;
  writeHaystack({ conversations: [conversation] }, join(HOME, id));
  await memory.ingest({ paths: [join(HOME, id)], project: id });
  const { asked, outcome, unfinished, next } = (await memory.recap({ project: id })).conversations[0] ?? {};
  const share = Math.max(200, CHARACTERS_A_CONVERSATION / (messages.length + 3));
  const said = messages.map(
    ({ speaker, text }, n) =>
      `--- ${speaker}\n${cutInTheMiddle(text, n >= messages.length - 2 ? share + 1_500 : share)}`,
  );
  const recap = JSON.stringify({ asked, outcome, unfinished, next }, null, 1);
  pages.push(`===== CONVERSATION ${at + 1} (${id})\n${said.join("\n")}\n\n===== RECAP ${at + 1}\n${recap}\n`);
}
await memory.close();
mkdirSync(folder, { recursive: true });
for (let from = 0; from < pages.length; from += CONVERSATIONS_A_FILE) {
  const name = `conversations-${from / CONVERSATIONS_A_FILE + 1}.txt`;
  writeFileSync(join(folder, name), pages.slice(from, from + CONVERSATIONS_A_FILE).join("\n"));
}
report({ conversations: pages.length, characters: pages.join("").length });
