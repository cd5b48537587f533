import { Refusal } from '#shared/errors.ts'
import type { ReviewItem } from '#shared/model/app.ts'
import { changing, reading, readTextFile, wholeNumber, type Cli } from '../define.ts'
import { diffText } from '../plan-text.ts'

function reviewText(item: ReviewItem): string {
  const { skill } = item
  switch (item.kind) {
    case 'proposal': {
      const which = `${skill} --proposal ${item.proposal}`
      const next = item.stale
        ? `It no longer applies. Next: dismiss ${which}`
        : `Next: approve ${which}, or dismiss ${which}`
      return `${skill}: ${item.author} proposes a change: ${item.reason}\n${diffText(item.diff)}\n${next}`
    }
    case 'changed':
      return `${skill}: SKILL.md was edited outside.\n${diffText(item.diff)}\nNext: approve ${skill} --reason TEXT, or revert ${skill}`
    case 'pointer':
      return `${skill}: SKILL.md does not point to its cards.\n${diffText(item.diff)}\nNext: approve ${skill}, or dismiss ${skill}`
    case 'missing':
      return `${skill}: missing from ${item.path}.\nNext: ${item.iteration ? `rollback ${skill} ${item.iteration}, or ` : ''}remove ${skill}`
  }
}

const PROPOSAL = ['--proposal <n>', "an agent's proposal, by its number in review", wholeNumber] as const

export function declareReview({ program, session }: Cli): void {
  /** A proposal is only ever taken by its number, so that one that arrives meanwhile is never approved unseen. */
  async function waitingFor(typed: string, proposal: number | undefined): Promise<ReviewItem> {
    const { id } = await session.look('skills.show', { id: typed }, { deep: true })
    const items = (await session.call('review.list', {})).filter(({ skill }) => skill === id)
    const item = items.find((each) => (each.kind === 'proposal' ? each.proposal : undefined) === proposal)
    if (item) return item
    if (proposal) throw new Refusal('error.noSuchProposal', { proposal })
    throw new Refusal(items.length > 0 ? 'error.nameTheProposal' : 'error.nothingWaits', { skill: id })
  }

  reading(program, 'review', 'list what waits on you', 'review').action(async () =>
    session.show(
      await session.look('review.list', {}, { deep: true }),
      (items) => items.map(reviewText).join('\n\n') || 'Nothing waits on you.',
    ),
  )

  changing(
    program,
    'propose <id>',
    'put a change to SKILL.md in Review, for a person to approve',
    'propose deploy --file draft.md --reason "Add the canary step"',
  )
    .requiredOption('--file <file>', 'the new text; - reads the standard input')
    .action((id, { file }) => session.change('proposals.add', { id, text: readTextFile(file) }))

  changing(
    program,
    'approve <id>',
    "accept an outside edit, a proposal, or the line that points to a skill's cards",
    'approve deploy --proposal 3',
  )
    .option(...PROPOSAL)
    .action(async (id, { proposal }) => {
      const item = await waitingFor(id, proposal)
      if (item.kind === 'proposal') return session.change('proposals.approve', { proposal: item.proposal })
      return session.change(item.kind === 'pointer' ? 'zones.addPointer' : 'zones.approve', { id })
    })

  changing(
    program,
    'revert <id>',
    'take back an outside edit to SKILL.md; it stays in the history',
    'revert deploy',
  ).action((id) => session.change('zones.revert', { id }))

  changing(
    program,
    'dismiss <id>',
    "reject a proposal, or the line that points to a skill's cards",
    'dismiss deploy',
  )
    .option(...PROPOSAL)
    .action(async (id, { proposal }) => {
      const item = await waitingFor(id, proposal)
      if (item.kind === 'proposal') return session.change('proposals.reject', { proposal: item.proposal })
      if (item.kind !== 'pointer')
        throw new Refusal(item.kind === 'changed' ? 'error.reviewFirst' : 'error.skillMissing', {
          skill: item.skill,
          path: 'path' in item ? item.path : '',
        })
      return session.change('zones.dismissPointer', { id })
    })
}
