#!/usr/bin/env bash
# Installs haima outside the checkout as the README says, with no compiler on the path, and uses each install.
# Usage: check-install.sh NODE NPM_CLI [NODE NPM_CLI ...], each pair being a node binary and an npm-cli.js.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d "${TMPDIR:-/tmp}/haima 安裝.XXXXXX")
trap 'rm -rf "$work"' EXIT
tarball=$work/$(cd "$checkout" && npm pack --silent --pack-destination "$work" | tail -n 1)
git clone --quiet --bare "$checkout" "$work/haima.git"
repository=$(node -p 'url.pathToFileURL(process.argv[1]).href' "$work/haima.git")
cd "$work"

use() {
  local haima=(env -i HOME="$(mktemp -d "$work/home.XXXXXX")" PATH="$work/bin" "$1")
  "${haima[@]}" mine "$checkout/docs" "$checkout/sample" >/dev/null
  "${haima[@]}" search 为什么要换掉缓存 --limit 1 2>&1 | tee "$work/found" | grep -q 快取
  "${haima[@]}" kg entities 陳志明在台北工作 2>&1 | tee -a "$work/found" | grep -q 台北
  if grep -i warning "$work/found"; then exit 1; fi
}

while (($#)); do
  rm -rf bin && mkdir bin
  ln -s "$1" bin/node && ln -s "$2" bin/npm && shift 2
  for tool in sh env git sed basename uname grep; do ln -s "$(command -v $tool)" bin/; done
  npm=(env PATH="$work/bin" npm --loglevel=error --no-fund --no-audit)
  echo "Node $(bin/node --version), npm $("${npm[@]}" --version)"

  "${npm[@]}" install --global --prefix "$work/plain" --ignore-scripts "$tarball"
  use "$work/plain/bin/haima"
  test -d plain/lib/node_modules/haima/node_modules/onnxruntime-node

  # A global install ignores --omit.
  "${npm[@]}" install --prefix "$work/small" --ignore-scripts --omit=optional "$tarball"
  use "$work/small/node_modules/.bin/haima"
  megabytes=$(du -sm small | cut -f1)
  echo "Without optional dependencies: $megabytes MB"
  ((megabytes <= 150))
  refusal=$(env -i HOME="$work" PATH="$work/bin" small/node_modules/.bin/haima embeddings enable 2>&1) && exit 1
  grep -q -e --omit=optional <<<"$refusal"

  # The guide's programs, in a project of their own. The newest AI SDK needs Node.js 22.
  sdk=$(bin/node -p 'parseInt(process.versions.node) < 22 ? 6 : 7')
  "${npm[@]}" install --prefix "$work/small" --ignore-scripts --omit=optional "ai@$sdk" langchain@1 @langchain/core@1 @types/node@20
  (cd "$checkout" && HAIMA_TEST_PROJECT=$work/small "$work/bin/node" node_modules/vitest/vitest.mjs run test/promises/examples)

  "${npm[@]}" install --global --prefix "$work/git" --install-links --allow-git=all "git+$repository"
  use "$work/git/bin/haima"
  rm -rf plain small git
done
