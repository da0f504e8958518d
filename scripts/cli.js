#!/usr/bin/env node
// Copied to dist/, under the name that hosts' settings hold. An `import` would first scan the program for exports.
process.getBuiltinModule("node:module").createRequire(import.meta.url)("./program/cli.cjs");
