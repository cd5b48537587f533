import { Command, CommanderError } from '@commander-js/extra-typings'
import { errorCode } from '#core/disk/locate.ts'
import { toFailure } from '#shared/errors.ts'
import { describeForTerminal } from '#shared/messages.ts'
import manifest from '../../package.json' with { type: 'json' }
import { declareAsk } from './commands/ask.ts'
import { declareCards } from './commands/cards.ts'
import { declareCommandLine } from './commands/command-line.ts'
import { declareExport } from './commands/export.ts'
import { declareDiscover } from './commands/discover.ts'
import { declareGraph } from './commands/graph.ts'
import { declareHealth } from './commands/health.ts'
import { declareHistory } from './commands/history.ts'
import { declareInsights } from './commands/insights.ts'
import { declareLessons } from './commands/lessons.ts'
import { declareLibrary } from './commands/library.ts'
import { declareLint } from './commands/lint.ts'
import { declareMatch } from './commands/match.ts'
import { declarePatrol } from './commands/patrol.ts'
import { declareOptimize } from './commands/optimize.ts'
import { declarePresets } from './commands/presets.ts'
import { declareSettings } from './commands/settings.ts'
import { declareTakeover } from './commands/takeover.ts'
import { declareStorage } from './commands/storage.ts'
import { declareSync } from './commands/sync.ts'
import { declareTargets } from './commands/targets.ts'
import { declareTools } from './commands/tools.ts'
import { declareZones } from './commands/zones.ts'
import { exampleText } from './define.ts'
import { Session, type CommonFlags } from './session.ts'
import { printJson, warn } from './terminal.ts'
import { declareAgents } from './commands/agents.ts'
import { declareReady } from './commands/ready.ts'
import { declareReleases } from './commands/releases.ts'
import { declareReview } from './commands/review.ts'
import { declareRun } from './commands/run.ts'
import { declareSources } from './commands/sources.ts'
import { declareTest } from './commands/test.ts'
import { declareTrial } from './commands/trial.ts'

const [REFUSED, WRONG_USAGE] = [1, 2]

function report(error: unknown, flags: CommonFlags): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : WRONG_USAGE
  const { said, details } = toFailure(error)
  const message = describeForTerminal(said)
  if (flags.json) printJson({ error: { code: said.code, message, details } })
  warn(`error: ${message}`)
  return said.code === 'error.badInput' ? WRONG_USAGE : REFUSED
}

async function main(): Promise<void> {
  const flags: CommonFlags = {}
  const session = new Session(flags)
  const program = new Command('skills-manager')
    .description(`${manifest.description}. With no command, it opens the app.`)
    .version(manifest.version)
    .addHelpText('after', exampleText('add owner/repo --list'))
    .exitOverride()
    .configureOutput({ writeErr: (text) => warn(text.trimEnd()) })
    .showHelpAfterError('Add --help for the usage and an example.')
    .hook('preAction', (_, command) => void Object.assign(flags, command.opts()))
  const groups = [
    declareLibrary,
    declareSources,
    declareDiscover,
    declareMatch,
    declarePresets,
    declareTargets,
    declareAgents,
    declareZones,
    declareReview,
    declareCards,
    declareLessons,
    declareLint,
    declareTest,
    declareRun,
    declareAsk,
    declareTrial,
    declareOptimize,
    declarePatrol,
    declareReady,
    declareTakeover,
    declareHistory,
    declareReleases,
    declareExport,
    declareInsights,
    declareHealth,
    declareGraph,
    declareTools,
    declareSync,
    declareSettings,
    declareStorage,
    declareCommandLine,
  ]
  for (const declare of groups) declare({ program, session })

  // `--json` is as natural before the command as after it.
  const [first, ...rest] = process.argv.slice(2)
  try {
    await program.parseAsync(first === '--json' ? [...rest, first] : process.argv.slice(2), { from: 'user' })
  } catch (error) {
    process.exitCode = report(error, flags)
  } finally {
    session.close()
  }
}

// A reader such as `head` may leave early.
process.stdout.on('error', (error) => {
  if (errorCode(error) !== 'EPIPE') throw error
})
void main()
