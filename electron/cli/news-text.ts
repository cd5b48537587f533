import type { NewsEntry, NewsEvent } from '#shared/model/news.ts'
import { lines, localTime } from './terminal.ts'

const NAMES_SHOWN = 12
const DIFFS_OFFERED = 3

const HAPPENED: Record<NewsEvent, string> = {
  added: 'added',
  changed: 'edited or updated outside',
  updated: 'updated',
  gone: 'gone',
}

function nextSteps({ event, skills }: NewsEntry): string[] {
  const adoptable = skills.filter((skill) => skill.adoptable).map(({ id }) => id)
  const diffs = skills.flatMap(({ id, iterations }) =>
    iterations ? `diff ${id} ${iterations.from} ${iterations.to}` : [],
  )
  const adopt = adoptable.length > NAMES_SHOWN ? 'adopt ID…' : `adopt ${adoptable.join(' ')}`
  const steps = [...diffs.slice(0, DIFFS_OFFERED), ...(adoptable.length > 0 ? [adopt] : [])]
  return steps.length > 0 || event === 'gone' ? steps : [`show ${skills[0]?.id}`]
}

function entryText(entry: NewsEntry): string {
  const { event, plugin, folders, at, skills } = entry
  const count = skills.length === 1 ? '1 skill' : `${skills.length} skills`
  const where = plugin ? `the plugin ${plugin}` : folders.join(', ')
  const names = skills.slice(0, NAMES_SHOWN).map(({ id }) => id)
  const more = skills.length - names.length
  const steps = nextSteps(entry)
  return lines(
    `${count} ${HAPPENED[event]} (${where}; noticed ${localTime(at)}):`,
    `  ${names.join(', ')}${more > 0 ? `, and ${more} more (review --news --json lists all)` : ''}`,
    steps.length > 0 && `  Next: ${steps.join(', or ')}`,
  )
}

export const newsText = (entries: NewsEntry[]): string =>
  entries.length === 0 ? '' : lines('Since you last looked:', ...entries.map(entryText))
