import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import react from '@vitejs/plugin-react'
import { defineConfig } from 'electron-vite'
import { normalizePath, type Plugin } from 'vite'
import { dictionaryText } from './scripts/dictionary.ts'

// Minifying drops the libraries' own notices, so each bundle gets them as a file.
const license = { fileName: 'LICENSES.md' }

/**
 * Loading a file costs more than its size, so what is always loaded together becomes one chunk: each of these files
 * with everything that it imports, less what an earlier chunk has. `hook-weight.test.ts` checks the result.
 */
const LOADED_TOGETHER = {
  messages: ['shared/errors.ts'],
  sqlite: ['better-sqlite3/lib/index.js'],
  'hook-start': [
    'hooks/call.ts',
    'usage/hook-events.ts',
    'agents/concerns-skill.ts',
    'agents/card-moments.ts',
  ],
  'hook-library': ['hooks/answer.ts', 'agents/guard.ts', 'usage/live.ts'],
  'hook-tools': [
    'context/settings.ts',
    'db/rows.ts',
    'tools/catalogue.ts',
    'tools/worktrees.ts',
    'shared/score.ts',
    'records/project-rows.ts',
  ],
  'hook-skills': ['agents/top.ts', 'agents/told.ts', 'agents/audience.ts', 'agents/enter-worktree.ts'],
  'hook-search': ['agents/suggest.ts'],
  'hook-cards': ['agents/deliver-cards.ts'],
  // The command line declares its options from the last two, which would otherwise come with `node:crypto`.
  'hook-text': ['disk/text.ts', 'base/job.ts', 'manifests/inputs.ts', 'model/skill.ts', 'model/trials.ts'],
  'hook-routing': ['routing/prompt.ts'],
  'hook-uses': ['agents/catch-up.ts', 'agents/context-window.ts'],
  scanning: ['ranking/refresh.ts'],
  // By itself, or it may share a chunk with the YAML parser that it is there to avoid.
  'field-lines': ['skill-text/field-lines.ts'],
}
const groups = Object.entries(LOADED_TOGETHER).map(([name, files]) => ({
  name,
  test: (id: string) => files.some((file) => normalizePath(id).endsWith(`/${file}`)),
}))

const commonJs = (entries: Record<string, string>) => ({
  build: {
    minify: true,
    license,
    externalizeDeps: false,
    rolldownOptions: {
      input: entries,
      // So that importing one name from the core's index does not load everything else that it exports.
      treeshake: { moduleSideEffects: [{ test: /core[/\\]index\.ts$/, sideEffects: false }] },
      external: ['electron'],
      output: {
        format: 'cjs' as const,
        entryFileNames: '[name].cjs',
        chunkFileNames: 'chunks/[name]-[hash].cjs',
        codeSplitting: { groups },
      },
    },
  },
})

/** Data that the programs read from beside themselves. */
const dataFiles: Plugin = {
  name: 'data-files',
  generateBundle() {
    const runtime = fileURLToPath(import.meta.resolve('onnxruntime-web/ort-wasm-simd-threaded.wasm'))
    this.emitFile({ type: 'asset', fileName: 'onnxruntime.wasm', source: readFileSync(runtime) })
    this.emitFile({ type: 'asset', fileName: 'dictionary.tsv', source: dictionaryText() })
  },
}

const WORDING = 'resources/locales/en/core.json'

/** The wording is larger than all the code of a hook, so each area of it, such as `route`, loads when it is first said. */
const wordingByArea: Plugin = {
  name: 'wording-by-area',
  enforce: 'pre',
  resolveId: { filter: { id: new RegExp(`${WORDING}$`) }, handler: () => '\0wording' },
  load(id) {
    if (id !== '\0wording') return undefined
    const all = JSON.parse(readFileSync(new URL(WORDING, import.meta.url), 'utf8')) as Record<string, string>
    // The build also runs on Node 20, which has no `Map.groupBy`.
    const areas = [...new Set(Object.keys(all).map((code) => code.split('.')[0]))]
    for (const area of areas) {
      const entries = Object.entries(all).filter(([code]) => code.split('.')[0] === area)
      const source = JSON.stringify(Object.fromEntries(entries))
      this.emitFile({ type: 'asset', fileName: `wording/${area}.json`, source })
    }
    // This lands in the chunk `messages`, one folder down.
    return `const areas = ${JSON.stringify(areas)}
      export default new Proxy({}, { get(_, code) {
        const [area] = String(code).split('.')
        return areas.includes(area) ? require(__dirname + '/../wording/' + area + '.json')[code] : undefined
      } })`
  },
}

// `require.resolve` would load Node's reader of export maps, which takes as long as the bundling saves.
const INSTALLED_SQLITE = `require.resolve.paths('better-sqlite3')
  .map((folder) => path.join(folder, 'better-sqlite3', 'lib')).find((folder) => fs.existsSync(folder))`

/**
 * better-sqlite3 is fourteen small files, which every hook and command would load one by one. They are bundled, and
 * take the native binding from the installed package, whose version is therefore exact in package.json.
 */
const installedSqliteBinding: Plugin = {
  name: 'installed-sqlite-binding',
  transform: {
    filter: { id: /better-sqlite3[/\\]lib[/\\]binding\.js$/ },
    handler: (code) => code.replaceAll('__dirname', `(${INSTALLED_SQLITE})`),
  },
}

/** Commander imports this for subcommands that are programs of their own. We have none, and it loads Node's network code. */
const commanderStartsNothing: Plugin = {
  name: 'commander-starts-nothing',
  transform: {
    filter: { id: /commander[/\\]lib[/\\]command\.js$/ },
    handler: (code) =>
      code.replace("import childProcess from 'node:child_process';", 'const childProcess = {};'),
  },
}

export default defineConfig({
  main: {
    plugins: [dataFiles, wordingByArea, installedSqliteBinding, commanderStartsNothing],
    ...commonJs({
      index: 'electron/main/index.ts',
      'core-host': 'electron/host/core-host.ts',
      cli: 'electron/cli/index.ts',
      hook: 'electron/hooks/index.ts',
      embedder: 'electron/core/foundation/embeddings/thread.ts',
      'second-thread': 'electron/core/app/second-thread.ts',
    }),
  },
  // A sandboxed preload cannot be an ES module.
  preload: commonJs({ index: 'electron/main/preload.ts' }),
  renderer: {
    root: 'renderer',
    plugins: [react()],
    build: {
      minify: true,
      license,
      chunkSizeWarningLimit: 1200,
      rolldownOptions: { input: 'renderer/index.html' },
    },
  },
})
