// What a tide costs to store: the database after 100 truths, and after ten times as many.

import { statSync } from "node:fs";
import { join } from "node:path";
import { report, rounded, scratchFolder } from "./measure.ts";

const TRUTHS = Number(process.argv[2] ?? 100);

const built = new URL("../dist/api/index.mjs", import.meta.url).href;
const { openMemory }: typeof import("../src/index.ts") = await import(built);

async function bytesAfter(truths: number): Promise<{ database: number; page: number }> {
  const home = scratchFolder();
  const memory = await openMemory({ upkeep: false, home, environment: { HOME: home }, directory: home });
  let file = "";
  for (let at = 0; at < truths; at++) {
    const text = `Release ${at} is live, and ${(at * 7) % 90} tickets are open for the team to look at.`;
    file = (await memory.writePage({ page: "Status", text, mode: "truth" })).source;
  }
  await memory.close();
  return { database: statSync(join(home, "haima.db")).size, page: statSync(file).size };
}

const [few, many] = [await bytesAfter(TRUTHS), await bytesAfter(10 * TRUTHS)];
report({ truths: TRUTHS, ...few });
report({ truths: 10 * TRUTHS, ...many, against_a_tenth: rounded(many.database / few.database) });
