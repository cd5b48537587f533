import { Refusal } from '#shared/errors.ts'
import { describeForTerminal } from '#shared/messages.ts'
import type { ComparedSkill, Comparison } from '#shared/model/comparison.ts'
import { changing, type Cli } from '../define.ts'
import { diffText } from '../plan-text.ts'
import { MERGED_OPTION, settlementsOf } from '../settlements.ts'
import { lines, localTime, paragraphs, table } from '../terminal.ts'

const listed = (items: string[]): string => items.join(', ') || '-'

/** One row for each item of the longer list. */
function rowsOf(label: string, [left = [], right = []]: string[][]): string[][] {
  return Array.from({ length: Math.max(1, left.length, right.length) }, (_, at) =>
    at === 0 ? [label, left[0] ?? '-', right[0] ?? '-'] : ['', left[at] ?? '', right[at] ?? ''],
  )
}

function comparisonText({ skills, diffs }: Comparison): string {
  const row = (label: string, cell: (skill: ComparedSkill) => string | string[]): string[][] =>
    rowsOf(
      label,
      skills.map((skill) => [cell(skill)].flat()),
    )
  const facts = table([
    ['', `a: ${skills[0].id}`, `b: ${skills[1].id}`],
    ...row('Kind', ({ kind, pinned }) => (pinned ? `${kind}, pinned` : kind)),
    ...row('Uses', ({ usage, isUseMeasured }) =>
      isUseMeasured ? usage.byTool.map(({ tool, uses }) => `${uses} in ${tool}`) : 'not measured',
    ),
    ...row('Last used', ({ lastUsed }) => (lastUsed === null ? [] : localTime(lastUsed))),
    ...row('Lines only here', ({ ownLines }) => String(ownLines)),
    ...row('Cards', ({ cards }) => cards.map(({ title }) => title)),
    ...row('Presets', ({ presets }) => listed(presets)),
    ...row('Tags', ({ tags }) => listed(tags)),
    ...row('Places', ({ places }) => places.map(({ path }) => path)),
  ])
  const ways = skills.map(({ id, whyNotKept }) =>
    whyNotKept ? describeForTerminal(whyNotKept) : `To keep ${id}, add --keep ${id}`,
  )
  const into = skills.find(({ whyNotMerged }) => !whyNotMerged)
  return paragraphs(
    facts,
    diffs.map(diffText).join('\n') || 'Their files are identical.',
    lines(...ways, into && diffs.length > 0 && `To keep ${into.id} with the lines of both, add --merge`),
  )
}

export function declareCompare({ program, session }: Cli): void {
  changing(
    program,
    'compare <a> <b>',
    'show two skills side by side, and keep one or merge them',
    'compare deploy deploy-old --keep deploy',
  )
    .option('--keep <id>', "keep this one; it takes over the other's links, presets, uses and cards")
    .option('--merge', 'keep the lines of both, in the first skill or the one that --keep names')
    .option('--mine [paths...]', 'with --merge: where lines conflict, take those of the skill that is kept')
    .option('--theirs [paths...]', "with --merge: where lines conflict, take the other's")
    .option(...MERGED_OPTION)
    .action(async (a, b, { keep, merge, ...ways }) => {
      if (!merge && (ways.mine ?? ways.theirs ?? ways.merged))
        throw new Refusal('error.badInput', { field: '--merge', cause: 'the other options need it' })
      const comparison = await session.look('skills.compare', { ids: [a, b] })
      if (keep === undefined && !merge) return session.show(comparison, comparisonText)

      const [first, second] = comparison.skills
      const named = keep === undefined ? undefined : (await session.call('skills.show', { id: keep })).id
      if (named && named !== first.id && named !== second.id)
        throw new Refusal('compare.notOneOfThem', { skill: named, first: first.id, second: second.id })
      const keepsSecond = named ? named === second.id : first.whyNotMerged && !second.whyNotMerged
      const [kept, dropped] = keepsSecond ? [second, first] : [first, second]
      const settlements = settlementsOf({ skill: kept.id, conflicts: kept.conflicts }, ways)
      return session.change('skills.keepOne', { keep: kept.id, drop: dropped.id, merge, settlements })
    })
}
