/** What a note speaks of, recorded with it so that a search can filter by it. */
export interface Mentions {
  languages?: string[];
  frameworks?: string[];
  concepts?: string[];
  files?: string[];
}

const SCANNED_CHARACTERS = 20_000;
const MOST_FILES = 30;

/** Names that are also plain words count only when capitalised, or by a surer sign. */
const LANGUAGES = {
  python: /\b[Pp]ython\d?\b|\w\.py\b|\bpip install\b/,
  javascript: /\b[Jj]ava[Ss]cript\b|\w\.[cm]?jsx?\b/,
  typescript: /\b[Tt]ype[Ss]cript\b|\w\.tsx?\b/,
  java: /\b[Jj]ava\b/,
  go: /\b[Gg]olang\b|\w\.go\b|\bgo (?:mod|test|build)\b|\b(?:in|with) Go\b|[用以] ?Go\b/,
  rust: /\bRust\b|\w\.rs\b|\bcargo (?:build|test|run|add)\b/,
  "c++": /\b[Cc]\+\+|\w\.[ch]pp\b/,
  "c#": /\b[Cc]#|\w\.cs\b/,
  ruby: /\bRuby\b|\w\.rb\b/,
  php: /\bphp\b/i,
  swift: /\bSwift(?:UI)?\b|\w\.swift\b/,
  kotlin: /\b[Kk]otlin\b|\w\.kts?\b/,
  sql: /\bsql\b/i,
  shell: /\b(?:bash|zsh|powershell)\b|\w\.sh\b/i,
};
const FRAMEWORKS = {
  react: /\bReact\b|\buse(?:State|Effect)\b/,
  vue: /\bvue\b/i,
  angular: /\bAngular\b/,
  svelte: /\bsvelte/i,
  "next.js": /\bnext\.?js\b/i,
  express: /\bExpress\b|\bexpress(?:\.js|\(\))/,
  django: /\bdjango\b/i,
  fastapi: /\bfastapi\b/i,
  flask: /\bFlask\b|\bflask run\b/,
  rails: /\bRails\b/,
  spring: /\bspring ?boot\b/i,
  laravel: /\blaravel\b/i,
  pytorch: /\bpytorch\b/i,
  flutter: /\bFlutter\b/,
};
const CONCEPTS = {
  api: /\b(?:apis?|endpoints?|graphql|grpc)\b|接口|端[點点]|エンドポイント|엔드포인트/i,
  database: /\b(?:databases?|postgres\w*|mysql|sqlite|mongodb|schemas?)\b|資料庫|数据库|データベース|데이터베이스/i,
  testing: /\b(?:test(?:s|ing)?|pytest|vitest|jest)\b|測試|测试|テスト|테스트/i,
  debugging: /\b(?:debug\w*|bugs?|traceback|stack trace)\b|除錯|调试|デバッグ|バグ|디버[그깅]|버그/i,
  documentation: /\b(?:docs|documentation|readme)\b|說明文件|文档|ドキュメント|문서/i,
  deployment: /\b(?:deploy\w*|docker\w*|kubernetes)\b|部署|デプロイ|배포/i,
  security: /\b(?:security|authenticat\w+|oauth|vulnerabilit\w+)\b|資安|漏洞|セキュリティ|보안/i,
  performance: /\b(?:performance|latency|throughput)\b|效能|性能|延[遲迟]|성능/i,
};
const FILE =
  /^(?!(?:node|next|vue|express|react|three|d3)\.js$).*\w\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|rb|php|[ch](?:pp)?|cs|swift|sh|sql|md|json|ya?ml|toml|html|s?css|vue|txt|csv|xml|ini)$/i;

function labelsIn(text: string, signs: Record<string, RegExp>): string[] {
  return Object.keys(signs).filter((label) => signs[label]!.test(text));
}

export function mentionsIn(whole: string): Mentions {
  const text = whole.slice(0, SCANNED_CHARACTERS);
  const words = text.replace(/https?:\/\/\S+/g, " ").match(/[\w~@./\\-]{1,300}/g) ?? [];
  const files = words.map((word) => word.replace(/\.+$/, "")).filter((word) => FILE.test(word));
  const found = {
    languages: labelsIn(text, LANGUAGES),
    frameworks: labelsIn(text, FRAMEWORKS),
    concepts: labelsIn(text, CONCEPTS),
    files: [...new Set(files)].slice(0, MOST_FILES),
  };
  return Object.fromEntries(Object.entries(found).filter(([, labels]) => labels.length > 0));
}
