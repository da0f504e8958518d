import { execFileSync } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished, vi } from "vitest";

export function writeFiles(root, files) {
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), contents);
  }
  return root;
}

/** A temporary folder holding `files`, removed when the test ends. */
export function folder(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "haima-test-")));
  // A server's process for upkeep ends a moment after a server that was killed, and writes as it does.
  onTestFinished(() => vi.waitFor(() => rmSync(root, { recursive: true, force: true }), { timeout: 30_000 }));
  return writeFiles(root, files);
}

export function git(directory, ...args) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main"];
  const env = { PATH: process.env.PATH, HOME: directory };
  return execFileSync("git", [...identity, ...args], { cwd: directory, env, encoding: "utf8", stdio: "pipe" });
}

export function repository(files = {}, remote = undefined) {
  const root = folder(files);
  git(root, "init");
  if (remote) git(root, "remote", "add", "origin", remote);
  return root;
}

export function jsonLines(...records) {
  return records.map((record) => `${JSON.stringify(record)}\n`).join("");
}

/** The files under `root` whose path or bytes hold the text. */
export function filesHolding(root, text) {
  return readdirSync(root, { recursive: true }).filter((name) => {
    const isFile = statSync(join(root, name), { throwIfNoEntry: false })?.isFile();
    return name.includes(text) || (isFile && readFileSync(join(root, name)).includes(text));
  });
}
