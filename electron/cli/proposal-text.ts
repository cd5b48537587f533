import { signedLines } from '#shared/hunks.ts'
import { describe, message } from '#shared/messages.ts'
import type { ProposalItem } from '#shared/model/app.ts'
import type { LessonEvidence } from '#shared/model/lessons.ts'
import { checkWarnings, optimiserTests } from '#shared/regression-words.ts'
import { regressionText } from './regression-text.ts'
import { localTime } from './terminal.ts'

const lessonLines = ({ card, occasions, occurrences, contradicts, room }: LessonEvidence): string[] => [
  describe(message('proposal.card', { title: card.title, count: occasions })),
  ...occurrences.map(({ at, author, conversation, project, text }) => {
    const origin = [localTime(at), author, conversation && `conversation ${conversation}`, project]
    return `  ${origin.filter(Boolean).join(', ')}: ${text}`
  }),
  ...(contradicts ? [describe(message('proposal.contradicts', { principle: contradicts }))] : []),
  ...(room
    ? [describe(message(`proposal.room.${room.action}`)), ...room.principles.map((each) => `  ${each}`)]
    : []),
]

function evidenceLines(item: ProposalItem): string[] {
  const { evidence, rebased } = item
  if (!evidence) return []
  if (evidence.kind !== 'candidate') return lessonLines(evidence)
  const scores = describe(message('proposal.scores', { run: evidence.run, ...evidence.scores }))
  const tests = optimiserTests(item)
  if (!tests) return [scores]
  return [scores, regressionText(tests), ...(rebased ? [describe(message('proposal.untested.rebased'))] : [])]
}

function checkLines({ check }: ProposalItem): string[] {
  if (!check) return []
  const said = [message('proposal.checked', { when: localTime(check.at) }), ...checkWarnings(check)]
  return [said.map((each) => describe(each)).join(' '), regressionText(check.regression)]
}

function hunkText(hunk: ProposalItem['hunks'][number]): string {
  const lines = signedLines(hunk).map(({ sign, text }) => sign + text)
  return [`@@ hunk ${hunk.key}, line ${hunk.start + 1} @@`, ...lines].join('\n')
}

export function proposalText(item: ProposalItem): string {
  const { skill, proposal, author, reason, stale, rebased, diff, hunks } = item
  const which = `${skill} --proposal ${proposal}`
  const ways = hunks.length > 1 ? '[--hunk KEY... | --file EDITED]' : '[--file EDITED]'
  return [
    `${skill}: ${author} proposes a change: ${reason}`,
    `--- a/${diff.path}\n+++ b/${diff.path}`,
    ...hunks.map(hunkText),
    ...(rebased ? [describe(message(hunks.length > 0 ? 'proposal.rebased' : 'proposal.alreadyIn'))] : []),
    ...evidenceLines(item),
    ...checkLines(item),
    stale
      ? `It no longer applies. Next: dismiss ${which}`
      : `Next: approve ${which} ${ways}, check ${which}, or dismiss ${which}`,
  ].join('\n')
}
