#!/usr/bin/env node
import module from "node:module";

// From Node 22 on, this spares each start the compiling of the code.
(module as { enableCompileCache?(): void }).enableCompileCache?.();
const args = process.argv.slice(2);
// A host waits for each hook, which therefore skips loading the operations.
if (args[0] === "hook" && !args.includes("--help"))
  await (await import("./capture/hook.ts")).runHook(args.slice(1), process.env);
else await (await import("./cli/main.ts")).main(args, process.env);
