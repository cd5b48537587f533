import { randomUUID } from 'node:crypto'
import fs from 'node:fs'
import { DAY_MS } from '#shared/score.ts'
import { jsonLines } from './captures.ts'
import type { Home } from './home.ts'

const FIT_SKILLS = {
  'stripe-payments': 'Integrate Stripe checkout, subscriptions and webhooks. Use for payments with Stripe.',
  'postgres-tuning': 'Speed up slow Postgres queries. Reads EXPLAIN output and picks an index.',
  'azure-postgres': 'Provision Postgres servers in the Azure portal.',
  'docker-images': 'Write a small, safe Dockerfile.',
  'release-notes': 'Draft release notes and a changelog from merged pull requests.',
  'go-to-market': 'Plan how a product will go to market.',
  'requests-for-comment': 'Write requests for comment before a large change.',
  'remotion-videos': 'Make videos in code with Remotion.',
}

export const RELEASE_PROMPT = 'draft the release notes and changelog for zanzibar'

/** Installs the skills by hand, long ago, and makes the repository `code/shop`, which depends on Stripe. */
export function writeShop(home: Home, folder = '.claude/skills'): string {
  for (const [name, description] of Object.entries(FIT_SKILLS)) {
    home.skill(`${folder}/${name}`, undefined, description)
    for (const path of [name, `${name}/SKILL.md`]) fs.utimesSync(home.path(folder, path), 1e9, 1e9)
  }
  home.write(
    'code/shop/package.json',
    JSON.stringify({ dependencies: { stripe: '17', prisma: '6', lodash: '4' } }),
  )
  home.git('code/shop', 'init')
  return home.path('code/shop')
}

/** A Claude Code record of a prompt, ten days before `now`. */
export const claudePrompt = (cwd: string, content: unknown, now: number, more = {}) => ({
  type: 'user',
  message: { role: 'user', content },
  uuid: randomUUID(),
  promptId: randomUUID(),
  timestamp: new Date(now - 10 * DAY_MS).toISOString(),
  entrypoint: 'cli',
  cwd,
  ...more,
})

export const writeClaudeSession = (home: Home, records: object[]): string =>
  home.write(`.claude/projects/shop/${randomUUID()}.jsonl`, jsonLines(records))
