import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Home } from '#support/home.ts'

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url))
export const ELECTRON_FOLDER = dirname(process.env.SKILLS_MANAGER_TEST_ELECTRON ?? '')

/** `npm run` puts the checkout's tools on PATH, which a user would not have. */
export const SYSTEM_PATH = (process.env.PATH ?? '')
  .split(':')
  .filter((folder) => !folder.includes('node_modules'))
  .join(':')

/** The commands that docs/guide/start.md gives under a heading, a block each. */
export function documented(heading: string) {
  const sections = readFileSync(join(ROOT, 'docs/guide/start.md'), 'utf8').split(/^#{2,} /m)
  const section = sections.find((text) => text.startsWith(`${heading}\n`)) ?? ''
  const blocks = [...section.matchAll(/^```sh\n(.*?)\n```$/gms)].map(([, block]) => block)
  if (blocks.length === 0) throw new Error(`docs/guide/start.md has no commands under “${heading}”.`)
  return blocks
}

/** Runs commands as typed, and stops at the first that fails. */
export const shell = (home: Home, commands: string, { cwd = home.root } = {}) =>
  execFileSync('/bin/sh', ['-ec', commands], { cwd, env: home.env, encoding: 'utf8', stdio: 'pipe' })
