#!/usr/bin/env node
const args = process.argv.slice(2);
await (await import("./cli/main.ts")).main(args, process.env);

export {};
