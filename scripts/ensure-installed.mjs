// Lets `npm test`, `npm run demo` or `npm pack` be the first command in a fresh clone.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

// Building needs no compiled SQLite. A global install from git passes its `global` setting down, so that is undone.
const isBuild = process.env.npm_lifecycle_event === "prepare";
const needed = isBuild ? "tsdown" : "better-sqlite3/build/Release/better_sqlite3.node";
if (!existsSync(`node_modules/${needed}`)) {
  execSync(`npm ci --global=false --prefix . --include=dev${isBuild ? " --ignore-scripts" : ""}`, {
    stdio: ["ignore", 2, 2],
  });
}
