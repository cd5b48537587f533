import { Option } from '@commander-js/extra-typings'
import { describeForTerminal } from '#shared/messages.ts'
import { Refusal } from '#shared/errors.ts'
import { FOLLOW_CHOICES, type SyncStatus } from '#shared/model/sources.ts'
import { changing, type Cli } from '../define.ts'
import { localTime } from '../terminal.ts'

function sharedText({ share, unchosen }: SyncStatus): string {
  if (unchosen) return 'only what the remote already has. Choose with --preset NAME, --all or --receive-only'
  if (!share) return 'nothing'
  return 'all' in share ? 'the whole library' : share.presets.join(', ')
}

function followedText({ follow, followed }: SyncStatus): string {
  const others = followed.flatMap(({ id, what }) => (what === 'default' || what === follow ? [] : id))
  const usual = follow === 'releases' ? 'releases' : 'the working state'
  return others.length > 0 ? `${usual}, except for ${others.join(', ')}` : usual
}

function statusText(status: SyncStatus): string {
  const { remote, lastSync, unpushed, waiting } = status
  if (!remote) return 'Not syncing. Start with: skills-manager sync --remote URL'
  return [
    `Remote: ${remote}`,
    `Shares: ${sharedText(status)}`,
    `Follows: ${followedText(status)}`,
    `Last sync: ${lastSync ? localTime(lastSync) : 'never'}`,
    ...(status.trouble ? [`Automatic sync did not finish: ${describeForTerminal(status.trouble)}`] : []),
    `Not pushed yet: ${unpushed.join(', ') || '-'}`,
    `Waiting in Review: ${waiting}`,
  ].join('\n')
}

export function declareSync({ program, session }: Cli): void {
  const syncing = ['remote', 'preset', 'all', 'receiveOnly', 'follow', 'skill']
  changing(
    program,
    'sync',
    'exchange skills, cards, releases, presets and tags with a git repository',
    'sync --remote git@example.com:team/skills.git --preset team',
  )
    .option('--remote <url>', 'the repository; a new one only receives until you choose what to share')
    .addOption(
      new Option('--preset <names...>', 'share only these presets from now on').conflicts([
        'all',
        'receiveOnly',
      ]),
    )
    .addOption(new Option('--all', 'share the whole library from now on').conflicts('receiveOnly'))
    .option('--receive-only', 'share nothing from now on')
    .addOption(
      new Option('--follow <what>', 'receive every change, or only releases and cards, from now on').choices(
        FOLLOW_CHOICES,
      ),
    )
    .option('--skill <ids...>', 'the skills that --follow is for; otherwise it sets the default')
    .addOption(
      new Option('--status', 'show the remote and what is not pushed yet').conflicts([...syncing, 'stop']),
    )
    .addOption(new Option('--stop', 'forget the remote; every skill stays').conflicts(syncing))
    .action(async ({ remote, preset, all, receiveOnly, follow, skill, status, stop }) => {
      if (status) return session.show(await session.look('sync.status', {}), statusText)
      if (stop) return session.change('sync.stop', {})
      if (skill && !follow)
        throw new Refusal('error.badInput', { field: '--skill', cause: 'it needs --follow' })
      const presets = receiveOnly ? [] : preset
      return session.change('sync.run', {
        remote,
        share: all ? { all } : presets && { presets },
        follow: follow && { what: follow, ids: skill },
      })
    })
}
