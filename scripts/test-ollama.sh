#!/usr/bin/env bash
# Runs e2e/ollama against a real Ollama, whose default context is made small to keep the test short.
# The first run downloads Ollama and a very small model, which the tests' clean environment could not.
set -euo pipefail
cd "$(dirname "$0")/.."

port=$(node -e "const s = net.createServer().listen(0, '127.0.0.1', () => { console.log(String(s.address().port)); s.close() })")
log=$(mktemp)
# Job control gives the server a process group of its own, so that the model's runner ends with it.
set -m
CONTEXT=512 ../shared/tools/local-model "$port" >"$log.out" 2>"$log" &
server=$!
set +m
disown
trap 'kill -s KILL -- -$server 2>/dev/null || true; rm -f "$log" "$log.out"' EXIT

until grep -qsx ready "$log.out"; do
  kill -0 $server 2>/dev/null || { cat "$log" >&2; exit 1; }
  sleep 0.2
done
SKILLS_MANAGER_TEST_OLLAMA=127.0.0.1:$port node scripts/sandbox.js node_modules/vitest/vitest.mjs run --project ollama
