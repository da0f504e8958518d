import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { redact } from "../../../src/base/text/secrets.ts";
import { casePath, caseText } from "../../outside/sources/cases.ts";
import { folder, jsonLines } from "../../support/folders.ts";
import { sqliteLeg } from "../../support/legs.ts";
import { texts } from "../../support/store.ts";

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

it.each([
  "The wifi password is «Summer2025!» for now.",
  "The password for the staging box is «k9-Otter-42».",
  "I changed the password to «blue42fox» yesterday",
  'The password is "«swordfish»".',
  "Password: «swordfish»",
  "Password: «Hello.World1»",
  "密碼是«Blue.otter7»。",
  'DB_PASSWORD="«my dog Rex 2019»"',
  '{"password": "«correct horse battery staple»"}',
  "postgres://app:«P@ssw0rd99»@db.local/x",
  "docker login -u bob -p «D0ckerPw1»",
  "redis-cli -h cache -a «r3disPass» ping",
  "Cookie: theme=dark; sessionid=«9f8e7d6c5b4a39281706f5e4d3c2b1a0»",
  "Password - «Otter2025!»",
  "my PIN code is «482133»",
  "passphrase: «otter lantern pebble quince»",
  "パスワード　«ａｂｃ１２３４５»",
  "Password (staging): «Otter2025»",
  "Password:\n«Otter2025!»",
  "user: amy, pw: «otter42x»",
  "DB_PASS=«otter42x»",
  "  password: «hunter22»",
  "password = «hunter22»",
  'const password = "«hunter22»";',
  "Server=db;User Id=sa;Password=«Otter2025»;",
  "<password>«otter42x»</password>",
  "mysql -u root -p«otter42x» shop",
  "app login --password «otter42x»",
  "CREATE USER a IDENTIFIED BY '«otter42x»';",
  "client_secret: «9fK2mQ7xL4pZ8vB1»",
  "密码已经改成«Otter2025»了",
  "wifi密碼«88886666»",
  "密码是«123456»，别告诉别人",
  "帳號/密碼：admin/«otter42x»",
  "【密码】«otter42x»",
  "パスワードは「«sakura»」です。",
  "パスワードを«sakura2025»に変更しました",
  "暗証番号は«4821»です",
  "비밀번호는 «otter42x»입니다",
  "| PIN | 密碼（正式） |\n|---|---|\n| a | `«otter»` |",
  "__Passphrase__: «otter42x»",
  "_password_: «otter42x»",
  "*Password:* «otter42x»",
  "<b>Password:</b> «otter42x»",
  "<strong>API key</strong>:&nbsp;<code>«9fK2mQ7xL4pZ8vB1»</code>",
  '<tr><td>Password</td><td class="v">«otter42x»</td></tr>',
  "<b>密碼：</b>«otter42x»<br>next",
  "HAIMA_SYNC_KEY=«otter42x»",
  'export HAIMA_SYNC_KEY="«otter lantern pebble quince»"',
  "MAPS_KEY=«9fK2mQ7xL4pZ8vB1» npm start",
  "SSHPASS=«otter42x» sshpass -e ssh -p2222 box",
  "encryption_key: «9fK2mQ7xL4pZ8vB1»",
  "the identity is «AGE-SECRET-KEY-1QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7LQPZRY9X8GF2TVDW0S3JN54KHCE»",
  "- name: DB_PASSWORD\n  value: «otter42x»",
  '- name: API_TOKEN\n  value: "«9fK2mQ7xL4pZ8vB1»"',
  '{"name": "DB_PASSWORD", "value": "«swordfish»"}',
  '<add key="SmtpPassword" value="«otter42x»" />',
  "password: «four plain words here»",
  "密碼：«Red fox eats plums».",
  "login: admin / «otter42x»",
  "user/pass: admin / «otter42x»",
  "Login - admin:«otter42x»",
  '{"name":"DB_PASSWORD","value":"«otter42x»"}',
  '<input type="password" value="«otter42x»">',
  "**Credentials:** amy@example.com / `«Otter-2025!»`",
  "log in with root/«otter42x».",
  "帳號：admin / «otter42x»",
  "sqlcmd -S db -U sa -P «notReal77k» ; scp -P 2222 a b:",
  "docker exec db sh -c \"/opt/tools/sqlcmd -U sa -P '«not Real;77k»' -Q 'select 1'\"",
  "sqlcmd.exe -S db \\\n  -P«notReal77k»",
  "sqlcmd -U sa -P «notReal77k»\nLogin failed with '«notReal77k»'",
  "aws configure set aws_secret_access_key «notReal77k»",
  "npm config set //packages.test/:_authToken «notReal77k»",
  "redis-cli AUTH «notReal77k»",
  "vault login «notReal77k»",
  "kubectl create secret generic db --from-literal=user=ops --from-literal=pw=«notReal77k»",
  "mongosh -u ops -p «notReal77l»",
  "echo «notReal77n» | sudo -S apt update",
  "printf '%s\\n' \"«notReal77n»\" | docker login -u bob --password-stdin",
  "echo 'amy:«notReal77n»' | sudo chpasswd",
  "sudo -S true <<< «notReal77n»",
  "zip -P «notReal77p» out.zip a",
  "7z a -p«notReal77p» out.7z a",
  "ConvertTo-SecureString '«notReal77o»' -AsPlainText -Force",
  "keytool -list -storepass «notReal77r»",
  "ldapsearch -D cn=ops -w «notReal77s»",
  "smbclient //nas/x -U ops%«notReal77t»",
  "curl -b 'theme=dark; sessionid=«notReal77uAbCdEf0123456789»' https://example.com",
  'curl -su "amy:«notReal77v»" https://example.com',
  "sshpass -p «notReal77w» ssh -p2222 box",
  "openssl pkcs12 -export -passout pass:«notReal77x»",
  "htpasswd -bc users amy «notReal77y»",
  "sqlplus scott/«notReal77z»@orcl",
])("redacts just the secret in %j", async (marked) => {
  expect((await redact(marked.replace(/[«»]/g, ""))).text).toBe(marked.replace(/«.*?»/g, "[REDACTED]"));
});

it.each([
  "OPENAI_API_KEY=your-api-key-here",
  "OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx1",
  "password: $DB_PASSWORD",
  '{"password": "Must be at least 12 characters"}',
  "docker login -u bob -p $TOKEN",
  "postgres://user:password@localhost/db",
  "AKIAIOSFODNN7EXAMPLE",
  'if (key.startsWith("-----BEGIN PRIVATE KEY-----")) return;',
  'input("Password: " + name2)',
  'labels = { password: "Password", reset_password: "重設密碼" }',
  'FORGOT_PASSWORD = "/auth/v2/forgot"',
  "password = os.environ['PASS2']",
  "login(user=user1, password=password1)",
  "secret: Uint8Array",
  "Password: required",
  "password: hashedPassword2",
  "password: Settings.password2",
  "password: form.field1",
  "The password is case-sensitive!",
  "密码为空时返回400",
  "led_pin = 1024, mapping: 2048",
  "パスは/srv/app2です",
  "The password is wrong.",
  "tests pass: 1200, bypass: level22",
  "密码是6位数字，密码为8-16位",
  "密码用AES256加密",
  "パスワードはbcryptでハッシュ化する",
  "| password | varchar(255) | required |",
  "| Model | Token |\n| --- | --- |\n| big | 128000 |",
  "npm_config_python3_executable_path_for_builds",
  "scp -P 2222 a b: && zip -r out.zip a && rsync -P notes1.txt box:",
  'sqlcmd -S db -P $SA_PASSWORD -Q "select 1"',
  "vault login -method=oidc role=dev2 && git config user.name amy2 && npm config set save-exact true",
  'sqlcmd -P "$(cat pw)"',
  "docker run --name mongo -p 27017:27017 mongo",
  "docker run mysql -p3306:3306",
  "mysql -u root -p shop -P 33060",
  "the zip -P option is weak",
  "echo hello123 | sudo tee /etc/motd",
  'curl -b cookies.txt -u "$USER:$PASS" https://example.com',
  "openssl rsa -passin env:KEY_PASS",
  "CACHE_KEY=deps-node20-linux",
  "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef: db2",
  '- name: MAX_TOKEN\n  value: "4096"',
  "password: must contain upper case",
  "password: hashed before every save",
  "login: src/login2.tsx",
  "user: octocat/hello-world2",
  "account: free / premium",
  "self._password_ = value2",
])("takes %j for no secret", async (text) => {
  expect((await redact(text)).text).toBe(text);
});

it("stores harmless lines unchanged, and says what it removed from others and where", async () => {
  const memory = await (await sqliteLeg.create()).open();
  expect((await memory.ingest({ paths: [casePath("secrets-harmless.md")] })).secrets).toBe(0);
  const { redactions } = await memory.ingest({ paths: [casePath("secrets-missed.md")] });
  expect(redactions).toMatchObject(
    [3, 4, 5, 7, 12, 16].map((line) => ({ line, kind: "password", path: casePath("secrets-missed.md") })),
  );
  expect((await memory.get({ id: redactions[0].id })).text).toBe(
    caseText("secrets-missed.md").replace(/madeUp-\w+-\d+/g, "[REDACTED]"),
  );
});

it("lets a person, and no agent, overrule it, through an export and an import too", async () => {
  const store = await sqliteLeg.create();
  const [person, agent] = [await store.open(), await store.open({ agent: "coder" })];
  const paths = [folder({ "a.md": "guest password: otter42x" })];
  const text = "door password: hunter22";
  await expect(agent.remember({ text, keep_secrets: true })).rejects.toMatchObject({ code: "FORBIDDEN" });
  await expect(agent.ingest({ paths, keep_secrets: true })).rejects.toMatchObject({ code: "FORBIDDEN" });
  expect((await agent.remember({ text, context: { secrets_kept: true } })).redactions).toEqual([
    { kind: "password", line: 1 },
  ]);
  await person.ingest({ paths });
  expect(await person.ingest({ paths, keep_secrets: true })).toMatchObject({ added: 1, superseded: 1, secrets: 0 });
  await person.remember({ text, keep_secrets: true });
  const file = join(folder(), "all.jsonl");
  await person.export({ path: file });
  const other = await (await sqliteLeg.create()).open();
  await other.import({ path: file });
  expect((await texts(other, "otter42x hunter22")).sort()).toEqual([text, "guest password: otter42x"]);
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
