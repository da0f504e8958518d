// Lets `npm test`, `npm run demo` or `npm pack` be the first command in a fresh clone.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

// A global install from git passes its own settings down, so those are undone.
if (!existsSync("node_modules/tsdown")) {
  execSync("npm ci --global=false --prefix . --include=dev --include=optional --ignore-scripts", {
    stdio: ["ignore", 2, 2],
  });
}
