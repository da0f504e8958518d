import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { updateHostState } from "../../src/outside/hosts/host-state.ts";
import { LOGS } from "../outside/hosts/command-samples.ts";
import { folder, jsonLines } from "../support/folders.ts";
import { startTestServer } from "../support/http.ts";
import { sqliteLeg } from "../support/legs.ts";
import { haimaJson } from "../support/processes.ts";
import { freshEnvironment, open } from "../support/store.ts";

const DAY = 86_400_000;

const NOTES = [
  ["claude-code", "api", "We decided to move the ledger from MySQL to PostgreSQL, because we need partial indexes."],
  ["codex", "api", "部署流程改為藍綠切換：先把新版本放到待命環境，健康檢查通過後再切換流量。"],
  ["opencode", "storefront", "结账页面在 Safari 上会重复提交，原因是按钮没有在请求期间禁用。"],
  ["claude-code", "api", "部署之前一定要先跑資料庫遷移，否則新版本讀不到 invoices.currency 欄位。"],
  ["codex", "storefront", "デプロイの前に、画像のキャッシュを必ず削除する。"],
  ["opencode", "search", "배포 후에는 검색 색인을 다시 만들어야 한다."],
  ["codex", "search", "回滚部署只需把流量切回旧环境，大约需要三十秒。"],
];

const FACTS = [
  ["api", "uses", "MySQL", "2024-01-10", "2025-03-01"],
  ["api", "uses", "PostgreSQL", "2025-03-02"],
  ["api", "owned by", "平台組", "2024-01-10"],
  ["api", "deployed to", "東京機房", "2024-06-01"],
  ["api", "written in", "TypeScript", "2024-01-10"],
  ["api", "queues in", "Redis", "2024-09-15"],
  ["storefront", "calls", "api", "2024-04-01"],
  ["決済サービス", "calls", "api", "2025-01-20"],
  ["storefront", "owned by", "前端組", "2024-04-01"],
  ["storefront", "built with", "Vite", "2024-04-01"],
  ["PostgreSQL", "backed up to", "物件儲存", "2025-03-02"],
  ["平台組", "owns", "검색 서비스", "2024-08-01"],
];

const SAID = [
  ["user", "How should we handle the growing ledger table?"],
  ["assistant", "It could be partitioned by month, or sharded by account."],
  ["user", "We decided to shard the ledger by account."],
  ["assistant", "Understood. I will draft the migration."],
  ["user", "I prefer tables over prose."],
  ["user", "請記住：以後回覆一律使用繁體中文。"],
];

const PAGES = {
  部署手冊: `# 部署手冊\n\n每次發布都走**藍綠切換**。出問題時見 [[Runbook#Rollback]]，資料庫現況見 [[Ledger|帳本]]。\n\n## 步驟\n\n1. 執行 \`npm run migrate\`\n2. 部署到待命環境\n3. 切換流量\n\n| 環境 | 機房 |\n|---|---|\n| 藍 | 東京 |\n| 綠 | 首爾 |\n\n> 週五下午不部署。尚未撰寫：[[容量規劃]]\n`,
  Runbook:
    "# Runbook\n\n## Alerts\n\nPage the platform team.\n\n## Rollback\n\nSend traffic back to the old environment.\n",
};

export async function emptyStore(settings = {}, leg = sqliteLeg) {
  const server = await startTestServer(settings, (await leg.create()).environment);
  const token = await server.token("user", { access: "owner" });
  return { server, token, memory: await open(server.clientEnvironment(token)) };
}

export async function agentOf({ server }, name) {
  return open(server.clientEnvironment(await server.token(name)));
}

export const SNAG = {
  command: "npm run glaze",
  error: "Error: Cannot find module 'frit'\nRequire stack: glaze.js",
  remedy: "npm install frit",
};

/** A conversation in which a command fails and the agent gets past it. `atFailure` is run as a hook would be. */
async function snagged(agent, project, day, atFailure = async () => undefined) {
  const { command, error, remedy } = SNAG;
  const runs = [
    { command: "git status", output: "clean" },
    { command, output: error, exit: 1 },
    { command: remedy, output: "added 1 package" },
    { command, output: "done" },
  ];
  const lines = LOGS["claude-code"](runs, { sessionId: `${project}-${day}` });
  const path = join(folder(), "log.jsonl");
  const capture = (some, start) => {
    const stamped = some.map((line, at) => ({
      ...line,
      timestamp: new Date(start + day * DAY + at * 10).toISOString(),
    }));
    appendFileSync(path, jsonLines(...stamped));
    return agent.ingest({ paths: [path], project });
  };
  await capture(lines.slice(0, 5), Date.now() - 1_000);
  const conversation = (await agent.recap({ project, limit: 1 })).conversations[0].id;
  const told = await atFailure(conversation);
  await capture(lines.slice(5), Date.now() + 1_000);
  return { conversation, told };
}

/** A failure that came back, whose lesson was handed over the second time. */
export async function repeatedFailure(agent, project) {
  const { command, error } = SNAG;
  await snagged(agent, project, -1);
  return snagged(agent, project, 0, (conversation) => agent.recall({ command, error, project, conversation }));
}

/** Two replicas correct one note. This store meets the conflict at its next sync. */
export async function conflicting({ server, memory }, ours, theirs) {
  const [shared, laptop] = [folder(), freshEnvironment()];
  const sync = (environment) => haimaJson(environment, ["sync", shared, "--plain"]);
  const { id } = await memory.remember({ text: "The kiln fires at noon.", pinned: true });
  await sync(server.environment);
  await sync(laptop);
  await memory.remember({ text: ours, supersedes: [id] });
  await (await open(laptop)).remember({ text: theirs, supersedes: [id] });
  await sync(laptop);
}

/** A month of several agents' work, with something for every view. */
export async function sampleStore() {
  let back = 0;
  const store = await emptyStore({ now: () => Date.now() - back });
  const { server, memory } = store;
  const agents = {};
  for (const name of ["claude-code", "codex", "opencode"]) agents[name] = await agentOf(store, name);
  for (const [at, [agent, project, text]] of NOTES.entries()) {
    back = (26 - at * 4) * DAY;
    await agents[agent].remember({ text, project });
  }
  back = DAY;
  for (const [subject, predicate, object, from, to] of FACTS)
    await agents.codex.recordFact({ subject, predicate, object, from, to });
  for (const [page, text] of Object.entries(PAGES)) await memory.writePage({ page, text, mode: "create" });
  await memory.writePage({
    page: "Ledger",
    type: "tide",
    mode: "truth",
    text: "The ledger is in MySQL.",
    date: "2024-01-10",
  });
  await memory.writePage({
    page: "Ledger",
    mode: "truth",
    text: "The ledger is in PostgreSQL. See [[Runbook]].",
    note: "Moved for partial indexes.",
  });
  await agents.codex.proposeSkill({
    name: "release",
    text: "Run the migrations, deploy to standby, then switch traffic.",
  });
  await memory.task({ title: "為結帳頁面加上防重複提交", priority: "high", criteria: ["Safari 上只送出一次"] });
  for (const [title, status] of [
    ["Shard the ledger", "in_progress"],
    ["更新部署手册", "review"],
  ]) {
    const { id } = await memory.task({ title, assignee: "codex" });
    await agents.codex.task({ action: "claim", id, lease_minutes: 10_000 });
    await agents.codex.task({ action: "update", id, status, note: "On a branch.", lease_minutes: 10_000 });
  }
  back = 0;
  await memory.remember({ text: "Never deploy on a Friday afternoon.", pinned: true });
  for (const [speaker, text] of SAID)
    await agents["claude-code"].remember({ text, speaker, chat: "Scaling the ledger" });
  await updateHostState(server.home, "codex", { success: Date.now() - 300_000 });
  await updateHostState(server.home, "dsh", {
    success: Date.now() - 7_200_000,
    error: { time: Date.now(), message: "The log is locked." },
  });
  return { ...store, agents };
}
