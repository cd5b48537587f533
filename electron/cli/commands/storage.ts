import { Argument } from '@commander-js/extra-typings'
import { Refusal } from '#shared/errors.ts'
import { describe, message } from '#shared/messages.ts'
import { CLEANABLE_PARTS, DEFAULT_DAYS_KEPT, formatBytes, SPARE_PARTS } from '#shared/model/storage.ts'
import type { Cleanup, StorageUsage } from '#shared/model/storage.ts'
import { asDefaultOf, changing, group, reading, type Cli, numberParser, ifAny } from '../define.ts'
import { agrees, isInteractive, localTime, table, warn } from '../terminal.ts'

const days = numberParser(/^\d{1,5}$/, 'Give a number of days, or 0 for any age.')

const usageText = ({ parts, bytes, lastBackup }: StorageUsage): string =>
  `${table([
    ...parts.map(({ part, bytes }) => [part, formatBytes(bytes), describe(message(`storage.about.${part}`))]),
    ['total', formatBytes(bytes), ''],
  ])}\n\nLast backup of the database: ${lastBackup ? localTime(lastBackup) : 'none yet'}.`

const planText = ({ parts, losses, endsUndo }: Cleanup): string =>
  [
    ...parts.flatMap(({ part, bytes, paths }) => [
      `${part}: ${formatBytes(bytes)}`,
      ...paths.map((path) => `  delete ${path}`),
    ]),
    ...losses.map((loss) => describe(loss)),
    ...(endsUndo.length > 0 ? ['These can then no longer be undone:'] : []),
    ...endsUndo.map(({ operation, summary }) => `  ${operation}  ${describe(summary)}`),
  ].join('\n')

const closingOf = ({ status, bytes }: Cleanup): string =>
  ({
    applied: `Freed ${formatBytes(bytes)}.`,
    unchanged: 'Nothing to clean up.',
    preview: `Dry run: nothing was deleted. This would free ${formatBytes(bytes)}.`,
    'needs-consent': '',
  })[status]

export function declareStorage({ program, session }: Cli): void {
  const storage = group(
    program,
    'storage',
    'show what history, trash and backups take on disk, and clean them up',
    'storage clean --dry-run',
  )

  reading(asDefaultOf(storage), 'size', 'show the size of each part', 'storage size').action(async () =>
    session.show(await session.call('storage.usage', {}), usageText),
  )

  changing(
    storage,
    'clean',
    'delete what is no longer needed',
    'storage clean trash snapshots --older-than 90',
  )
    .addArgument(new Argument('[parts...]', `by default ${SPARE_PARTS.join(', ')}`).choices(CLEANABLE_PARTS))
    .option(
      '--older-than <days>',
      'keep newer snapshots, trash, test runs and damaged files',
      days,
      DEFAULT_DAYS_KEPT,
    )
    .option('--for-good', 'with --yes: agree to losing the only copy of what the plan lists')
    .action(async (parts, { olderThan, dryRun, yes, forGood, reason }) => {
      const input = { parts: ifAny(parts), olderThanDays: olderThan, dryRun, reason }
      const result = await session.call('storage.clean', { ...input, confirm: yes, forGood })
      if (result.status === 'needs-consent' && isInteractive()) {
        warn(planText(result))
        if (!(await agrees(`Delete ${formatBytes(result.bytes)} for good?`)))
          throw new Refusal('error.cancelled')
        const agreed = { confirm: true, forGood: true, expectedPlan: result.digest }
        return session.show(await session.call('storage.clean', { ...input, ...agreed }), closingOf)
      }
      session.show(result, () => `${planText(result)}\n${closingOf(result)}`.trim())
      if (result.status !== 'needs-consent') return
      const flags = result.losses.length > 0 ? '--yes --for-good' : '--yes'
      warn(`error: Nothing was deleted. To confirm, run it again with ${flags}.`)
      process.exitCode = 1
    })

  reading(storage, 'backup', 'back up the database now', 'storage backup').action(async () =>
    session.show(await session.call('storage.backUp', {}), () => 'The database is backed up.'),
  )

  reading(storage, 'dismiss', 'stop showing what the last restore did', 'storage dismiss').action(async () =>
    session.show(await session.call('storage.dismissRecovery', {}), ({ dismissed }) =>
      dismissed ? 'Dismissed.' : 'Nothing to dismiss.',
    ),
  )
}
