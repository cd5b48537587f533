import type { BehaviorCase } from '#shared/model/testing.ts'
import type { AgentOutput } from '../agents/output.ts'
import type { Files } from './files.ts'

/** What came of one try at a case, whether real, simulated or saved. `files` is `null` if they were not kept. */
export type Attempt = Omit<AgentOutput, 'agent' | 'turns'> & {
  files: Files | null
  /** A simulation only pretended to run a command or tool that was called. */
  pretended?: boolean
}

export const USUAL_TURNS = 20

/** The lower of what the command and the case set. */
export const turnsFor = (testCase: BehaviorCase, { maxTurns }: { maxTurns?: number }): number =>
  Math.min(maxTurns ?? Infinity, testCase.maxTurns ?? maxTurns ?? USUAL_TURNS)

/** Published cases expect the test runner to tell the agent where the input files are. */
export const promptOf = ({ prompt, files }: BehaviorCase): string =>
  files.length === 0
    ? prompt
    : `${prompt}\n\nInput files, in the working folder:\n${files.map((file) => `- ${file}`).join('\n')}`
