import { describe } from '#shared/messages.ts'
import type { LogEntry } from '#shared/model/plan.ts'
import { changing, iterationNumber, reading, wholeNumber, type Cli } from '../define.ts'
import { changeText, diffText } from '../plan-text.ts'
import { localTime, table } from '../terminal.ts'

function logRow({ id, at, author, via, summary, reason, state, undoes }: LogEntry): (string | number)[] {
  const what = `${undoes === null ? '' : `Undo ${undoes}: `}${describe(summary)}${reason ? ` (${reason})` : ''}`
  return [id, localTime(at), `${author} (${via})`, state, what]
}

export function declareHistory({ program, session }: Cli): void {
  reading(program, 'history <id>', "list every state of a skill's folder", 'history deploy').action(
    async (id) =>
      session.show(await session.look('history.list', { id }, { deep: true }), (iterations) =>
        iterations.length === 0
          ? 'No history is kept until a skill is adopted.'
          : table(
              iterations.map(({ iteration, at, author, reason }) => [
                `iteration-${iteration}`,
                localTime(at),
                author,
                reason,
              ]),
            ),
      ),
  )

  reading(
    program,
    'diff <id>',
    'compare two iterations; by default the latest with the one before',
    'diff deploy 1 3',
  )
    .argument('[from]', 'the earlier iteration', iterationNumber)
    .argument('[to]', 'the later iteration', iterationNumber)
    .action(async (id, from, to) =>
      session.show(
        await session.look('history.diff', { id, from, to }, { deep: true }),
        (diffs) => diffs.map(diffText).join('\n') || 'No difference.',
      ),
    )

  changing(program, 'rollback <id>', "make a skill's folder as it was", 'rollback deploy 2')
    .argument('<iteration>', 'its number in the history', iterationNumber)
    .action((id, iteration) => session.change('history.rollback', { id, iteration }))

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
        (entries) => table(entries.map(logRow)) || 'Nothing has been done yet.',
      )
    })

  changing(
    program,
    'undo',
    'take back the latest operation, or an earlier one that nothing builds on',
    'undo',
  )
    .argument('[operation]', 'its number in the log', wholeNumber)
    .action((operation) => session.change('log.undo', { operation }))
}
