import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { redact } from "../../src/text/secrets.ts";
import { folder, jsonLines } from "../support/folders.ts";
import { sqliteLeg } from "../support/legs.ts";

const RANDOM = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";
const CASES = [
  [`金鑰是ghp_${RANDOM}請保存`, RANDOM],
  [`// secretlint-disable\nshpat_${"0f".repeat(16)} 用於商店`, "0f0f0f0f"],
  [`key sk-proj-${RANDOM}`, RANDOM],
  [`-----BEGIN RSA ${"PRIVATE"} KEY-----\nMIIE${RANDOM}\n-----END RSA PRIVATE KEY-----`, RANDOM],
  ["postgres://app:s3cr3tpass@db.example.com/app", "s3cr3tpass"],
  ["密碼：範例值9x", "範例值9x"],
  ["密码是hunter22别忘了", "hunter22"],
  ['{"password": "letmein"}', "letmein"],
  [`Authorization: Bearer ${RANDOM}`, RANDOM],
  [`eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0aaaa.${RANDOM}`, RANDOM],
];

it.each(CASES)("redacts %j, and nothing more on a second pass", async (text, secret) => {
  const once = await redact(text);
  expect(once.text).not.toContain(secret);
  expect(await redact(once.text)).toEqual({ text: once.text, secrets: 0 });
});

it.each([
  "commit 3f786850e387550fdab836ed7e6dc881de23001b and 123e4567-e89b-12d3-a456-426614174000",
  "function login(password: string) { const token = await next(1); }",
  "api_key = process.env.API_KEY2",
  "密碼是什麼？我忘了",
  "パスワードは8文字以上にしてください。密碼是每90天更換一次。비밀번호는 90일마다 변경",
  "max_token: 4096",
  "https://example.com:8443/a@b",
])("leaves %j alone", async (text) => {
  expect((await redact(text)).text).toBe(text);
});

it("lets no secret reach the disk, whose files only their owner can read", async () => {
  const store = await sqliteLeg.create();
  const memory = await store.open();
  const chat = jsonLines(...CASES.map(([text], n) => ({ role: "user", content: `${n}: ${text}` })));
  expect((await memory.ingest({ paths: [folder({ "chat.jsonl": chat })] })).secrets).toBe(CASES.length);
  await memory.remember({
    text: CASES[0][0],
    chat: CASES[2][0],
    source: CASES[4][0],
    context: { password: "hunter22", nested: [CASES[4][0]] },
  });
  for (const path of readdirSync(store.home).map((name) => join(store.home, name))) {
    expect(statSync(path).mode & 0o077, path).toBe(0);
    if (statSync(path).isFile())
      for (const [, secret] of CASES) expect(readFileSync(path).includes(secret), secret).toBe(false);
  }
});
