// Lets `npm test` and `npm run demo` be the first command in a fresh clone.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

if (!existsSync("node_modules/vitest")) execSync("npm ci", { stdio: "inherit" });
