import { InvalidArgumentError } from '@commander-js/extra-typings'
import type { CommandInput } from '#shared/commands/index.ts'
import { Refusal } from '#shared/errors.ts'
import { describe } from '#shared/messages.ts'
import type { LogEntry } from '#shared/model/plan.ts'
import { isVersionTag, releaseTagged } from '#core/index.ts'
import { changing, iterationNumber, reading, wholeNumber, type Cli } from '../define.ts'
import { iterationsText, principlesText } from '../history-text.ts'
import { changeText, diffText } from '../plan-text.ts'
import type { Session } from '../session.ts'
import { agrees, isInteractive, localTime, table, warn } from '../terminal.ts'

function logRows(entry: LogEntry): (string | number)[][] {
  const { id, at, author, via, summary, reason, state, undoes, whyNot } = entry
  const what = `${undoes === null ? '' : `Undo ${undoes}: `}${describe(summary)}${reason ? ` (${reason})` : ''}`
  const row = [id, localTime(at), `${author} (${via})`, state, what]
  return whyNot ? [row, ['', '', '', '', `  ${describe(whyNot)}`]] : [row]
}

/** On a terminal, offers to undo the operations that depend on this one too. */
async function undo(session: Session, input: CommandInput<'log.undo'>): Promise<void> {
  try {
    await session.change('log.undo', input)
  } catch (error) {
    if (!(error instanceof Refusal) || error.details?.kind !== 'dependents' || !isInteractive()) throw error
    warn(describe(error.said))
    const numbers = error.details.operations.toReversed().join(', ')
    if (!(await agrees(`Undo it together with ${numbers}?`))) throw new Refusal('error.cancelled')
    await session.change('log.undo', { ...input, withLater: true })
  }
}

function iterationOrTag(text: string): number | string {
  if (isVersionTag(text.trim())) return text
  if (/^(?:iteration-)?\d+$/.test(text.trim())) return iterationNumber(text)
  throw new InvalidArgumentError('Give a whole number from 1 up, or a tag such as v1.2.0.')
}

async function versionOf(session: Session, id: string, given: number | string | undefined) {
  if (typeof given !== 'string') return given
  const release = releaseTagged(await session.look('releases.list', { id }), id, given.trim())
  return (!release.received && release.iteration) || release.tag
}

export function declareHistory({ program, session }: Cli): void {
  reading(
    program,
    'history <id>',
    "list every state of a skill's folder, and who added each principle, when and why",
    'history deploy',
  )
    .option('--principles', 'only the principles; their JSON needs this')
    .action(async (id, flags) => {
      const principles = await session.look('history.principles', { id }, { deep: true })
      if (flags.principles)
        return session.show(principles, () => principlesText(principles) || 'It has no principles.')
      const releases = await session.call('releases.list', { id })
      session.show(await session.call('history.list', { id }), (iterations) =>
        [
          iterationsText(iterations, releases),
          ...(principles.length > 0 ? ['', 'Principles:', principlesText(principles)] : []),
        ].join('\n'),
      )
    })

  reading(
    program,
    'diff <id>',
    'compare two iterations; by default the latest with the one before',
    'diff deploy 1 3',
  )
    .argument('[from]', "the earlier iteration, or a release's tag", iterationOrTag)
    .argument('[to]', 'the later one', iterationOrTag)
    .action(async (id, earlier, later) => {
      const [from, to] = [await versionOf(session, id, earlier), await versionOf(session, id, later)]
      session.show(
        await session.look('history.diff', { id, from, to }, { deep: true }),
        (diffs) => diffs.map(diffText).join('\n') || 'No difference.',
      )
    })

  changing(program, 'rollback <id>', "make a skill's folder as it was", 'rollback deploy v1.2.0')
    .argument('<to>', "an iteration's number, or a release's tag", iterationOrTag)
    .option('--exact', 'also take back the cards that were added or changed since')
    .action((id, to, { exact }) =>
      typeof to === 'number'
        ? session.change('history.rollback', { id, iteration: to, exact })
        : session.change('releases.rollback', { id, tag: to, exact }),
    )

  reading(program, 'log', 'list the operations, newest first, or the changes of one', 'log --limit 5')
    .argument('[operation]', 'its number in the log', wholeNumber)
    .option('--limit <n>', 'how many to list', wholeNumber, 50)
    .action(async (operation, { limit }) => {
      if (operation) {
        return session.show(
          await session.call('log.changes', { operation }),
          (changes) => changes.map(changeText).join('\n') || 'It changed no files.',
        )
      }
      session.show(
        await session.look('log.list', { limit }),
        (entries) => table(entries.flatMap(logRows)) || 'Nothing has been done yet.',
      )
    })

  changing(
    program,
    'undo',
    'take back the latest operation, or any earlier one, and keep what came after',
    'undo',
  )
    .argument('[operation]', 'its number in the log', wholeNumber)
    .option('--with-later', 'also undo the later operations that depend on it')
    .action((operation, { withLater }) => undo(session, { operation, withLater }))
}
