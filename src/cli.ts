#!/usr/bin/env node
import module from "node:module";
import { loadProgram } from "./interfaces/cli/compiled.ts";
import { homeOf } from "./store/settings/home.ts";

// From Node 22 on, this does for the dependencies what `loadProgram` does for haima's own code.
(module as { enableCompileCache?(): void }).enableCompileCache?.();
const args = process.argv.slice(2);
const named = args[0] === "hook" && args.includes("--home") ? args[args.indexOf("--home") + 1] : undefined;
void loadProgram(args, homeOf(named ? { ...process.env, HAIMA_HOME: named } : process.env)).start(args);
