// Peak memory of importing a generated MemPalace store, twice. Argument: drawers, 100000 by default.
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { CLI, report, scratchFolder } from "./measure.ts";
import { CHINESE, ENGLISH, prose } from "./prose.ts";

const DRAWERS = Number(process.argv[2] ?? 100_000);
/** MemPalace's own chunk size. */
const CHARACTERS = 800;
const root = scratchFolder();
const palace = join(root, "chroma.sqlite3");

// The schema is that of a file which chromadb wrote.
copyFileSync(new URL("../test/fixtures/stores/chroma.sqlite3", import.meta.url), palace);
const chroma = new DatabaseSync(palace);
const segment = chroma.prepare("select segment_id from embeddings where embedding_id like 'drawer%'").get().segment_id;
const addRow = chroma.prepare("insert into embeddings (segment_id, embedding_id, seq_id) values (?, ?, ?)");
const addField = chroma.prepare("insert into embedding_metadata (id, key, string_value) values (?, ?, ?)");
chroma.exec("begin");
for (let n = 0; n < DRAWERS; n++) {
  const fields = {
    "chroma:document": prose(n % 2 ? CHINESE : ENGLISH, n % 2 ? 400 : 150).slice(0, CHARACTERS),
    wing: `wing_${n % 20}`,
    room: `room_${n % 150}`,
    source_file: `/notes/${Math.floor(n / 10)}.md`,
    added_by: "mempalace",
    filed_at: "2026-02-03T09:30:00",
  };
  const id = addRow.run(segment, `drawer_${n}`, n).lastInsertRowid;
  for (const [key, value] of Object.entries(fields)) addField.run(id, key, value);
}
chroma.exec("commit");
chroma.close();
report({ drawers: DRAWERS, palace_mb: Math.round(statSync(palace).size / 1e6) });

const [probe, usage] = [join(root, "probe.cjs"), join(root, "usage.json")];
writeFileSync(
  probe,
  `process.on("exit", () => require("fs").writeFileSync(${JSON.stringify(usage)}, JSON.stringify(process.resourceUsage())));`,
);
for (const run of ["first", "again"]) {
  const started = performance.now();
  const output = execFileSync(process.execPath, ["-r", probe, CLI, "import", palace, "--json"], {
    env: { HOME: root },
    stdio: ["ignore", "pipe", "ignore"],
  });
  const seconds = Math.round((performance.now() - started) / 1000);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(readFileSync(usage, "utf8"));
  const { added, unchanged } = JSON.parse(String(output));
  const cpu_seconds = Math.round((userCPUTime + systemCPUTime) / 1e6);
  report({ run, seconds, cpu_seconds, peak_mb: Math.round(maxRSS / 1024), added, unchanged });
}
