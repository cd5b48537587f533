import react from '@vitejs/plugin-react'
import { defineConfig } from 'electron-vite'

// Minifying drops the libraries' own notices, so each bundle gets them as a file.
const license = { fileName: 'LICENSES.md' }

const commonJs = (entries: Record<string, string>) => ({
  build: {
    minify: true,
    license,
    externalizeDeps: false,
    rolldownOptions: {
      input: entries,
      // So that importing one name from the core's index does not load everything else that it exports.
      treeshake: { moduleSideEffects: [{ test: /core[/\\]index\.ts$/, sideEffects: false }] },
      external: ['electron', 'better-sqlite3'],
      output: {
        format: 'cjs' as const,
        entryFileNames: '[name].cjs',
        chunkFileNames: 'chunks/[name]-[hash].cjs',
      },
    },
  },
})

export default defineConfig({
  main: commonJs({
    index: 'electron/main/index.ts',
    'core-host': 'electron/main/core-host.ts',
    cli: 'electron/cli/index.ts',
    hook: 'electron/hooks/index.ts',
  }),
  // A sandboxed preload cannot be an ES module.
  preload: commonJs({ index: 'electron/main/preload.ts' }),
  renderer: {
    root: 'renderer',
    plugins: [react()],
    build: {
      minify: true,
      license,
      chunkSizeWarningLimit: 1000,
      rolldownOptions: { input: 'renderer/index.html' },
    },
  },
})
