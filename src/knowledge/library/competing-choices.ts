import { fold } from "../../base/text/fold.ts";

/** Choices of which a project makes one: the members, and the words that name what they are all for. */
const FAMILIES: [members: string, purpose: string][] = [
  [
    "npm pnpm yarn bun",
    "package packages manager install installs installing dependencies 包管理器 包管理 套件管理 安裝 依賴",
  ],
  ["pip uv poetry pipenv conda pdm", "package packages manager install installs dependencies python 包管理 安裝 依賴"],
  ["jest vitest mocha jasmine", "test tests testing runner framework 測試 框架"],
  ["pytest unittest", "test tests testing runner framework 測試 框架"],
  ["playwright cypress selenium puppeteer", "e2e browser test tests 測試"],
  ["mysql postgres postgresql sqlite mariadb mongodb dynamodb", "database db 資料庫 數據庫"],
  ["redis memcached valkey", "cache caching 快取 緩存"],
  ["kafka rabbitmq nats sqs", "queue message messaging broker 消息 佇列 隊列"],
  ["webpack vite rollup esbuild parcel", "bundler bundling build builds 打包 構建"],
  ["eslint biome oxlint", "lint linter linting"],
  ["ruff flake8 pylint", "lint linter linting"],
  ["react vue svelte angular", "frontend framework ui 前端 框架"],
  ["django flask fastapi", "backend framework 後端 框架"],
  ["prisma drizzle typeorm sequelize", "orm"],
  ["axios fetch", "http requests client 請求"],
  ["maven gradle", "build builds 構建"],
  ["docker podman", "containers 容器"],
  ["aws gcp azure", "cloud hosting"],
  ["typescript javascript", "language code 語言"],
  ["tabs spaces 空格 製表符 タブ スペース", "indent indentation indenting 縮進 縮排 インデント 들여쓰기"],
  ["camelcase snake_case kebab-case pascalcase", "names naming 命名"],
  [
    "english chinese japanese korean german french spanish portuguese italian russian 英文 中文 日文 英語 日本語 中国語 한국어 영어",
    "language",
  ],
  ["mondays tuesdays wednesdays thursdays fridays saturdays sundays", "day"],
];

const SAME_AS: Record<string, string> = Object.fromEntries(
  [
    "postgres postgresql",
    "english 英文 英語 영어",
    "chinese 中文 中国語",
    "japanese 日文 日本語",
    "spaces 空格 スペース",
    "tabs tab 製表符 タブ",
  ].flatMap((names) => {
    const [usual, ...others] = fold(names).split(" ");
    return others.map((other) => [other, usual!]);
  }),
);

export interface Family {
  members: string[];
  purpose: string[];
}

export const COMPETING_CHOICES: Family[] = FAMILIES.map(([members, purpose]) => ({
  members: fold(members).split(" "),
  purpose: fold(purpose).split(" "),
}));

/** For a folded name. */
export function familyOf(name: string): Family | undefined {
  return COMPETING_CHOICES.find(({ members }) => members.includes(usualName(name)));
}

export function usualName(name: string): string {
  return Object.hasOwn(SAME_AS, name) ? SAME_AS[name]! : name;
}
