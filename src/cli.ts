#!/usr/bin/env node
const args = process.argv.slice(2);
// A host waits for each hook, which therefore skips loading the operations.
if (args[0] === "hook" && !args.includes("--help"))
  await (await import("./capture/hook.ts")).runHook(args.slice(1), process.env);
else await (await import("./cli/main.ts")).main(args, process.env);

export {};
