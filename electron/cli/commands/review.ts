import { Option } from '@commander-js/extra-typings'
import { Refusal } from '#shared/errors.ts'
import type { ReviewItem } from '#shared/model/app.ts'
import {
  changing,
  reading,
  readTextFile,
  wholeNumber,
  type Cli,
  BASE_OPTION,
  FILE_OPTION,
} from '../define.ts'
import { suggestionsText } from '../lesson-text.ts'
import { newsText } from '../news-text.ts'
import { reviewText } from '../review-text.ts'
import type { Session } from '../session.ts'
import { MERGED_OPTION, settlementsOf } from '../settlements.ts'
import { paragraphs } from '../terminal.ts'

const PROPOSAL = ['--proposal <n>', 'a proposal, by its number in review', wholeNumber] as const

export interface ChoiceFlags {
  hunk?: string[]
  file?: string
  base?: string
}

export const hunkOption = () =>
  new Option('--hunk <keys...>', 'with --proposal: only these hunks, by their keys in review').conflicts(
    'file',
  )

export const choiceOf = ({ hunk, file, base }: ChoiceFlags) => ({
  hunks: hunk?.flatMap((keys) => keys.split(',')),
  text: file && readTextFile(file),
  base: base && readTextFile(base),
})

async function itemsOf(session: Session, typed: string): Promise<{ id: string; items: ReviewItem[] }> {
  const items = await session.look('review.list', { id: typed }, { deep: true })
  // A skill that sync brings is not in the library until it is accepted.
  if (items.length > 0) return { id: typed, items }
  const { id } = await session.call('files.list', { id: typed })
  return { id, items: id === typed ? items : await session.call('review.list', { id }) }
}

/** A proposal is only ever taken by its number, so that one that arrives meanwhile is never approved unseen. */
async function waitingFor(
  session: Session,
  typed: string,
  proposal: number | undefined,
): Promise<ReviewItem> {
  const { id, items } = await itemsOf(session, typed)
  const item = items.find((each) => (each.kind === 'proposal' ? each.proposal : undefined) === proposal)
  if (item) return item
  if (proposal) throw new Refusal('error.noSuchProposal', { proposal })
  throw new Refusal(items.length > 0 ? 'error.nameTheProposal' : 'error.nothingWaits', { skill: id })
}

/** Choosing a side must never approve something else that waits, such as a held skill or an outside edit. */
async function incomingFor(session: Session, typed: string): Promise<ReviewItem> {
  const { id, items } = await itemsOf(session, typed)
  const item = items.find(({ kind }) => kind === 'incoming')
  if (!item) throw new Refusal('error.nothingToSettle', { skill: id })
  return item
}

function proposedText(items: ReviewItem[], proposal: number): string {
  const item = items.filter((each) => each.kind === 'proposal').find((each) => each.proposal === proposal)
  if (!item) throw new Refusal('error.noSuchProposal', { proposal })
  return item.diff.after ?? ''
}

function mergedText(items: ReviewItem[], id: string | undefined, path: string): string {
  const conflicts = items.flatMap((item) => (id && item.kind === 'incoming' ? item.conflicts : []))
  const text = conflicts.find((each) => each.path === path)?.merged
  if (!text) throw new Refusal('error.noConflictIn', { skill: id ?? 'ID', path })
  return text
}

const MARK_SEEN = 'To mark this as seen: review --seen'

async function showNews(session: Session, markSeen: boolean): Promise<void> {
  const entries = await session.look('news.list', {}, { deep: true })
  if (markSeen) await session.call('news.markSeen', { entries: entries.map(({ key, at }) => ({ key, at })) })
  session.show(entries, () =>
    entries.length === 0
      ? 'Nothing has happened since you last looked.'
      : paragraphs(newsText(entries), markSeen ? 'Marked as seen.' : MARK_SEEN),
  )
}

export function declareReview({ program, session }: Cli): void {
  reading(
    program,
    'review [id]',
    'list what waits on you, and what happened since you last looked',
    'review deploy --merged SKILL.md > merged.md',
  )
    .option('--merged <path>', "print the skill's conflicting file with both sides marked, for editing")
    .option('--proposed <n>', "print a proposal's whole SKILL.md, for editing", wholeNumber)
    .addOption(
      new Option('--news', 'only what happened since you last looked').conflicts(['merged', 'proposed']),
    )
    .addOption(new Option('--seen', 'print that, and mark it as seen').conflicts(['merged', 'proposed']))
    .action(async (id, { merged, proposed, news, seen, json }) => {
      if (id && (news ?? seen))
        throw new Refusal('error.badInput', { field: 'id', cause: '--news and --seen are about all skills' })
      if (news ?? seen) return showNews(session, seen === true)
      const items = id
        ? (await itemsOf(session, id)).items
        : await session.look('review.list', {}, { deep: true })
      if (!merged && !proposed) {
        const happened = id ? '' : newsText(await session.call('news.list', {}))
        const { suggestions } = json ? { suggestions: [] } : await session.call('learning.list', {})
        const lessons = suggestionsText(suggestions.filter(({ skill }) => !id || skill === id))
        const outdated = (json || id ? [] : await session.call('skills.list', {}))
          .filter(({ update }) => update === 'available')
          .map((skill) => skill.id)
        return session.show(items, () =>
          paragraphs(
            paragraphs(...items.map(reviewText), lessons) || 'Nothing waits on you.',
            outdated.length > 0 ? `With an update: ${outdated.join(', ')}\nNext: update` : '',
            happened,
            happened && MARK_SEEN,
          ),
        )
      }
      const text = proposed ? proposedText(items, proposed) : mergedText(items, id, merged ?? '')
      if (process.stdout.isTTY || json) session.show(text, String)
      else process.stdout.write(text)
    })

  changing(
    program,
    'propose <id>',
    'put a change to SKILL.md in Review, for a person to approve',
    'propose deploy --file draft.md --reason "Add the canary step"',
  )
    .requiredOption(...FILE_OPTION)
    .option(...BASE_OPTION)
    .action((id, { file, base }) =>
      session.change('proposals.add', { id, text: readTextFile(file), base: base && readTextFile(base) }),
    )

  changing(
    program,
    'approve <id>',
    'accept the first thing that waits in review for a skill',
    'approve deploy --proposal 3',
  )
    .option(...PROPOSAL)
    .addOption(hunkOption())
    .option('--file <file>', 'with --proposal: your edit of its SKILL.md, which review --proposed prints')
    .option('--base <file>', 'with --file: the live SKILL.md that your edit already takes in')
    .option('--mine [paths...]', 'where the changes overlap, keep yours')
    .option('--theirs [paths...]', 'where the changes overlap, take theirs')
    .option(...MERGED_OPTION)
    .action(async (id, { proposal, hunk, file, base, ...ways }) => {
      const needs = (hunk ?? file) && !proposal ? '--proposal' : base && !file && '--file'
      if (needs) throw new Refusal('error.badInput', { field: needs, cause: 'the other options need it' })
      const settles = Object.keys(ways).some((key) => ['mine', 'theirs', 'merged'].includes(key))
      const item = await (settles ? incomingFor(session, id) : waitingFor(session, id, proposal))
      if (item.kind === 'proposal')
        return session.change('proposals.approve', {
          proposal: item.proposal,
          ...choiceOf({ hunk, file, base }),
        })
      if (item.kind === 'incoming')
        return session.change('incoming.accept', { key: item.key, settlements: settlementsOf(item, ways) })
      if (item.kind === 'held') return session.change('risks.dismiss', { id })
      if (item.kind === 'lost-cards') return session.change('cards.recover', { id })
      if (item.kind === 'canary') return session.change('trials.promote', { id })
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
    'turn down what waits in review for a skill, or dismiss its risks',
    'dismiss deploy',
  )
    .option(...PROPOSAL)
    .option('--risk <keys...>', 'only these risks, by their keys in review or show')
    .action(async (id, { proposal, risk }) => {
      if (risk) return session.change('risks.dismiss', { id, keys: risk })
      const item = await waitingFor(session, id, proposal)
      if (item.kind === 'proposal') return session.change('proposals.reject', { proposal: item.proposal })
      if (item.kind === 'incoming') return session.change('incoming.reject', { key: item.key })
      if (item.kind === 'held') return session.change('risks.dismiss', { id })
      if (item.kind === 'lost-cards') return session.change('cards.recover', { id, restore: false })
      if (item.kind === 'canary') return session.change('trials.withdraw', { id })
      if (item.kind === 'pointer') return session.change('zones.dismissPointer', { id })
      throw new Refusal(item.kind === 'changed' ? 'error.reviewFirst' : 'error.skillMissing', {
        skill: item.skill,
        path: 'path' in item ? item.path : '',
      })
    })
}
