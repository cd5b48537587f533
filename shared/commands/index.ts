import type { z } from 'zod'
import type { ChangeResult } from '../model/plan.ts'
import { agentCommands } from './agents.ts'
import { appCommands } from './app.ts'
import { comparingCommands } from './comparing.ts'
import { embeddingCommands } from './embeddings.ts'
import { libraryCommands } from './library.ts'
import { targetCommands } from './targets.ts'
import { zoneCommands } from './zones.ts'
import { sourceCommands } from './sources.ts'
import { storageCommands } from './storage.ts'
import { testingCommands } from './testing.ts'
import { fitCommands } from './fit.ts'
import { graphCommands } from './graph.ts'
import { healthCommands } from './health.ts'
import { learningCommands } from './learning.ts'
import { lessonCommands } from './lessons.ts'
import { missCommands } from './misses.ts'
import { releaseCommands } from './releases.ts'
import { optimizeCommands } from './optimize.ts'
import { trialCommands } from './trials.ts'
import { readyCommands } from './ready.ts'
import { secretCommands } from './secrets.ts'
import { runnableCommands } from './runnable.ts'

/** Every command, declared once. The core handles each once; front ends only forward. */
export const commands = {
  ...appCommands,
  ...libraryCommands,
  ...comparingCommands,
  ...targetCommands,
  ...zoneCommands,
  ...agentCommands,
  ...sourceCommands,
  ...storageCommands,
  ...embeddingCommands,
  ...testingCommands,
  ...fitCommands,
  ...graphCommands,
  ...lessonCommands,
  ...learningCommands,
  ...missCommands,
  ...runnableCommands,
  ...readyCommands,
  ...optimizeCommands,
  ...trialCommands,
  ...healthCommands,
  ...releaseCommands,
  ...secretCommands,
}

type Commands = typeof commands
export type CommandName = keyof Commands
export type CommandInput<Name extends CommandName> = z.input<Commands[Name]['input']>
export type ParsedInput<Name extends CommandName> = z.output<Commands[Name]['input']>
export type CommandResult<Name extends CommandName> = NonNullable<Commands[Name]['result']>
export type ChangeName = {
  [Name in CommandName]: CommandResult<Name> extends ChangeResult ? Name : never
}[CommandName]
