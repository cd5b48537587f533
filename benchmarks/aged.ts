import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import fs from 'node:fs'
import { DAY_MS } from '#shared/score.ts'
import { remove } from '#core/foundation/disk/remove.ts'
import { agent, claudeLines, person, skill } from '#support/conversations.ts'
import { corpusOf, counted, randomFrom } from './corpus.ts'
import { Workplace } from './workplace.ts'

export interface Age {
  skills: number
  uses: number
}

export const describeAge = ({ skills, uses }: Age) => `${counted(skills)} skills, ${counted(uses)} uses`

const DAYS = 730
const PROJECTS = 20
const USES_A_CONVERSATION = 10
/** Claude Code deletes older transcripts. */
const DAYS_KEPT = 30

/** Conversations spread over two years, in which a few skills are used most. Returns the files that will be deleted. */
function writeHistory({ home }: Workplace, skills: { id: string; description: string }[], uses: number) {
  const random = randomFrom(uses)
  const conversations = Math.ceil(uses / USES_A_CONVERSATION)
  return Array.from({ length: conversations }, (_, index) => {
    const daysAgo = DAYS * (1 - (index + 1) / conversations) + 0.1
    const [at, project, sessionId] = [
      Date.now() - daysAgo * DAY_MS,
      `code/project-${index % PROJECTS}`,
      randomUUID(),
    ]
    const cwd = home.mkdir(project)
    const turns = Array.from({ length: USES_A_CONVERSATION }, (__, turn) => {
      const { id, description } = skills[Math.floor((skills.length + 1) ** random()) - 1]
      const said = [person(`Help me with this: ${description.slice(0, 120)}`), skill(id), agent('Done.')]
      return claudeLines(home, at + turn * 60_000, said, { cwd, sessionId, promptId: randomUUID() })
    })
    const file = home.write(
      `.claude/projects/${project.replace('/', '-')}/${sessionId}.jsonl`,
      turns.join(''),
    )
    fs.utimesSync(file, at / 1000, at / 1000)
    return daysAgo > DAYS_KEPT ? file : []
  }).flat()
}

/** A library after years of use, with its Top 20 in Claude Code, which is connected. */
export function agedLibrary({ skills, uses }: Age, place = new Workplace()): Workplace {
  place.ours('add', corpusOf(skills), '--yes')
  const usable = place.json('list').filter(({ held }) => !held)
  const expired = writeHistory(place, usable, uses)
  assert.equal(place.json('scan', '--no-community').newUses, uses)
  for (const file of expired) remove(file)
  place.ours('preset', 'create', 'best', '--top', '20')
  place.ours('apply', 'best', '--tool', 'claude-code')
  place.ours('connect', 'claude-code', '--yes', '--no-download')
  place.ours('scan', '--no-community')
  return place
}
