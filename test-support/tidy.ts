import fs from 'node:fs'
import { DAY_MS } from '#shared/score.ts'
import { writeClaudeTurn } from './captures.ts'
import { NOW, startCore } from './core.ts'

export const ago = (days: number) => NOW - days * DAY_MS
export const INVOICES = 'Extracts totals and line items from scanned invoices.'

export function start() {
  const core = startCore()
  const { home, call } = core
  const age = (folder: string, days: number) => {
    for (const path of [folder, `${folder}/SKILL.md`])
      fs.utimesSync(home.path(path), ago(days) / 1000, ago(days) / 1000)
  }
  /** Installs skills by hand, months ago. */
  const install = (folder: string, ...names: string[]) => {
    for (const name of names) {
      home.skill(`${folder}/${name}`, undefined, name === 'invoices' ? INVOICES : undefined)
      age(`${folder}/${name}`, 200)
    }
  }
  /** Gives Claude Code a month of history, in which it used these skills. */
  const use = (...skills: string[]) => {
    writeClaudeTurn(home, ago(29), [])
    writeClaudeTurn(
      home,
      ago(1),
      skills.map((skill) => ({ tool: 'Skill', input: { skill } })),
    )
  }
  const tidy = async (input = {}) => {
    const result = await call('tools.tidy', { confirm: true, ...input })
    const of = (id: string) => result.tidy.tools.find(({ tool }) => tool === id)
    return { ...result, of }
  }
  const settings = () => JSON.parse(home.read('.claude/settings.json'))
  const typedOnly = () => Object.keys(settings().skillOverrides ?? {}).sort()
  return { ...core, age, install, use, tidy, settings, typedOnly }
}
