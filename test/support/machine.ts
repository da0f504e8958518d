import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { claudeLine } from "../outside/sources/history-samples.ts";
import { folder, jsonLines, writeFiles } from "./folders.ts";
import { haima, haimaJson } from "./processes.ts";

/** A user's machine: a temporary HOME with a space and Chinese in it, and nothing of the real one. */
export function machine(files = {}) {
  const HOME = writeFiles(join(folder(), "測試 帳號"), { "work/.keep": "", ...files });
  const PATH = `${join(HOME, "bin")}:${dirname(process.execPath)}:/usr/bin:/bin`;
  // On a busy machine, a hook would give up after its usual second.
  const env = { HOME, PATH, TZ: "UTC", HAIMA_RECALL_TIMEOUT_SECONDS: "120" };
  const path = (name) => join(HOME, name);
  const spool = () => (existsSync(path(".haima/spool")) ? readdirSync(path(".haima/spool")) : []);
  // An import is started with `--home`, so it shows this folder's name.
  const isRunning = () => execFileSync("ps", ["-ewwo", "args"], { encoding: "utf8" }).includes(basename(dirname(HOME)));
  const settled = () =>
    vi.waitUntil(() => !spool().includes("lock") && !isRunning(), { timeout: 150_000, interval: 200 });
  onTestFinished(() => vi.waitUntil(() => !isRunning(), { timeout: 60_000, interval: 200 }));
  const json = (...args) => haimaJson(env, args);
  return {
    env,
    path,
    spool,
    settled,
    json,
    read: (name) => readFileSync(path(name), "utf8"),
    write: (more) => writeFiles(HOME, more),
    link(name, target) {
      mkdirSync(dirname(path(name)), { recursive: true });
      symlinkSync(target, path(name));
    },
    /** Puts a program on the PATH that only prints its version. */
    install(name, version) {
      writeFiles(HOME, { [`bin/${name}`]: `#!/bin/sh\necho '${version}'\n` });
      chmodSync(path(`bin/${name}`), 0o755);
    },
    run: (...args) => haima(env, args),
    found: async (query) => (await json("search", query)).results.map((result) => result.text),
    count: async () => (await json("status")).memories,

    /** Writes a Claude Code transcript in which the user says `texts`, and returns its part of an event. */
    transcript(id, texts, extra = {}) {
      const name = `.claude/projects/-work/${id}.jsonl`;
      const lines = texts.map((text, n) =>
        claudeLine(n, "user", "", {
          sessionId: id,
          cwd: path("work"),
          message: { content: text.said ?? text },
          ...(text.at && { timestamp: text.at }),
          ...extra,
        }),
      );
      writeFiles(HOME, { [name]: jsonLines(...lines) });
      return { session_id: id, transcript_path: path(name), cwd: path("work") };
    },

    async hook(name, event = {}, flags = []) {
      const { code, stdout } = await haima(env, ["hook", ...flags], {
        input: JSON.stringify({ hook_event_name: name, ...event }),
      });
      expect(code).toBe(0);
      return stdout;
    },
  };
}
