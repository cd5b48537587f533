import { declareAgents } from './commands/agents.ts'
import { declareAsk } from './commands/ask.ts'
import { declareCards } from './commands/cards.ts'
import { declareCommandLine } from './commands/command-line.ts'
import { declareDiscover } from './commands/discover.ts'
import { declareExport } from './commands/export.ts'
import { declareGraph } from './commands/graph.ts'
import { declareHealth } from './commands/health.ts'
import { declareHistory } from './commands/history.ts'
import { declareInsights } from './commands/insights.ts'
import { declareLessons } from './commands/lessons.ts'
import { declareLibrary } from './commands/library.ts'
import { declareLint } from './commands/lint.ts'
import { declareMatch } from './commands/match.ts'
import { declareOptimize } from './commands/optimize.ts'
import { declarePatrol } from './commands/patrol.ts'
import { declarePresets } from './commands/presets.ts'
import { declareReady } from './commands/ready.ts'
import { declareReleases } from './commands/releases.ts'
import { declareReview } from './commands/review.ts'
import { declareRun } from './commands/run.ts'
import { declareSecrets } from './commands/secrets.ts'
import { declareSettings } from './commands/settings.ts'
import { declareSources } from './commands/sources.ts'
import { declareStorage } from './commands/storage.ts'
import { declareSync } from './commands/sync.ts'
import { declareTakeover } from './commands/takeover.ts'
import { declareTargets } from './commands/targets.ts'
import { declareTest } from './commands/test.ts'
import { declareTools } from './commands/tools.ts'
import { declareTrial } from './commands/trial.ts'
import { declareZones } from './commands/zones.ts'
import type { Cli } from './define.ts'

/** The headings of the help, in its order. */
const SECTIONS = {
  'Keep a library:': [declareLibrary, declareSources, declareDiscover, declareTakeover, declareHistory],
  'Choose what agents see:': [declarePresets, declareTargets, declareAgents, declareMatch, declareInsights],
  'Edit and review:': [declareZones, declareReview, declareCards, declareLessons],
  'Test and improve:': [
    declareLint,
    declareTest,
    declareOptimize,
    declareReleases,
    declareTrial,
    declarePatrol,
    declareGraph,
  ],
  'Run a skill as a program:': [declareRun, declareAsk, declareHealth, declareReady],
  'Share:': [declareSync, declareExport, declareSecrets],
  'Set up:': [declareTools, declareSettings, declareStorage, declareCommandLine],
}

export function declareAll(cli: Cli): void {
  for (const [heading, groups] of Object.entries(SECTIONS)) {
    cli.program.commandsGroup(heading)
    for (const declare of groups) declare(cli)
  }
  // Or it would stand alone under the default heading.
  cli.program.helpCommand(true)
}
