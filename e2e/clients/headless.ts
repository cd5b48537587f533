import { chmodSync } from 'node:fs'
import { delimiter } from 'node:path'
import { Home } from '#support/home.ts'
import { claudeCode, codex, installed, type Client } from './clients.ts'
import { startStandIn, type Move, type Script } from './stand-in.ts'

export const HEADLESS_AGENTS = ['claude-code', 'codex'] as const
type Agent = (typeof HEADLESS_AGENTS)[number]

/**
 * A home and an `env` (for `startCore(home, env)`) in which the core starts the project's own copy of a real
 * client, against a stand-in that plays `threads.main.moves` and then `script`.
 */
export async function headlessAgent(agent: Agent, script?: Script, home = new Home()) {
  const client: Client = agent === 'codex' ? codex : claudeCode
  const standIn = await startStandIn(script)
  client.configure(home, standIn.url)
  const claude = installed('@anthropic-ai/claude-code/cli-wrapper.cjs')
  chmodSync(home.write('bin/claude', `#!/bin/sh\nexec node '${claude}' "$@"\n`), 0o755)
  // Linked as npm does it, because Codex's sandbox must be able to read Codex itself.
  home.link('bin/codex', installed('@openai/codex/bin/codex.js'))
  const env = { ...client.env(standIn.url), PATH: home.path('bin') + delimiter + home.env.PATH }
  const useSkill = (skill: string): Move =>
    agent === 'codex'
      ? client.shell(`cat .agents/skills/${skill}/SKILL.md`)
      : { tool: 'Skill', input: { skill } }
  return { ...standIn, home, env, client, useSkill }
}
