export async function start(args: string[]): Promise<void> {
  // A host waits for each hook, which therefore skips loading the operations.
  if (args[0] === "hook" && !args.includes("--help"))
    await (await import("../hooks/hook.ts")).runHook(args.slice(1), process.env);
  else if (args[0] === "--upkeep" && process.send) await (await import("../app/upkeep-process.ts")).serveUpkeep();
  else await (await import("./main.ts")).main(args, process.env);
}
