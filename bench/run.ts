// `npm run bench -- NAME [arguments]` runs bench/NAME.ts. A benchmark is a file here that exports nothing.
import { readdirSync, readFileSync } from "node:fs";

const here = new URL(".", import.meta.url);
const benchmarks = new Map<string, string>();
for (const file of readdirSync(here).filter((name) => name.endsWith(".ts") && name !== "run.ts")) {
  const source = readFileSync(new URL(file, here), "utf8");
  if (!/^export /m.test(source)) benchmarks.set(file.slice(0, -3), /^\/\/ (.*)/.exec(source)?.[1] ?? "");
}

const [name = ""] = process.argv.splice(2, 1);
if (benchmarks.has(name)) await import(`./${name}.ts`);
else {
  console.error("Usage: npm run bench -- NAME [arguments]\n");
  for (const [known, summary] of benchmarks) console.error(`  ${known.padEnd(14)} ${summary}`);
  process.exitCode = name ? 1 : 0;
}
